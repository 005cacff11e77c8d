package delta

const (
	// MinText is the length below which a text is always stored whole.
	MinText = 256
	// maxLinks bounds the deltas that reading one text applies.
	maxLinks = 128
)

// A Chain is a whole text and the deltas that follow it. The zero Chain is empty.
type Chain struct {
	// Text is the newest text.
	Text string

	links int
	bytes int // in all the deltas
}

// Replay returns the chain of a whole text and its deltas, oldest first.
func Replay(whole string, deltas [][]byte) (Chain, error) {
	if len(deltas) == 0 {
		return Chain{Text: whole}, nil
	}
	chain := Chain{links: len(deltas)}
	text, spare := []byte(whole), []byte(nil)
	for _, delta := range deltas {
		next, err := apply(spare[:0], text, delta)
		if err != nil {
			return Chain{}, err
		}
		text, spare = next, text
		chain.bytes += len(delta)
	}
	chain.Text = string(text)
	return chain, nil
}

// Add makes text the newest, and returns the delta to store for it. It returns nil
// if the text is to be stored whole and start a new chain, which keeps reading quick:
// a chain is short, and its deltas together are smaller than its newest text.
func (c *Chain) Add(text string) []byte {
	if len(text) >= MinText && c.Text != "" && c.links < maxLinks {
		delta := encode(c.Text, text)
		if c.bytes+len(delta) < len(text) {
			*c = Chain{Text: text, links: c.links + 1, bytes: c.bytes + len(delta)}
			return delta
		}
	}
	*c = Chain{Text: text}
	return nil
}
