package embed

import (
	"errors"
	"math"

	"wicket.example/wicket/internal/search/embed/bert"
)

// calibrate measures how alike the model finds texts that have nothing in
// common, which is near 0 for some models and above 0.7 for others.
func (record *Installed) calibrate(dir string) error {
	model, err := bert.Open(dir)
	if err != nil {
		return err
	}
	defer model.Close()
	queries := []string{
		"how long to boil an egg", "rename a git branch", "who won the cup final", "cheap flights in spring",
	}
	documents := []string{
		"Granite forms as magma cools.", "Returns the invoices of a customer.", "She plays the cello.",
		"Restart the printer queue.",
	}
	var mean float64
	for _, query := range queries {
		q := model.Embed(record.QueryPrefix + query)
		for _, document := range documents {
			mean += cosine(q, model.Embed(record.DocumentPrefix+document)) / float64(len(queries)*len(documents))
		}
		record.Dimensions = len(q)
	}
	if math.IsNaN(mean) {
		return errors.New("the model gives vectors that are not numbers")
	}
	record.Unrelated = float32(math.Round(100*(mean+margin*(1-mean))) / 100)
	return nil
}

// margin is how far from unrelated towards identical two texts must be to count as related.
const margin = 0.18

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		ab = ab + float64(a[i]*b[i])
		aa = aa + float64(a[i]*a[i])
		bb = bb + float64(b[i]*b[i])
	}
	return ab / math.Sqrt(aa*bb)
}
