package domain

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/account"
	"wicket.example/wicket/whatsapp/internal/store"
)

func (d *Domain) sendOps() []*wicket.Operation {
	return []*wicket.Operation{
		wicket.Op("send_message", wicket.Write,
			"Send a text as the owner to a person, a +number or a group. It cannot be taken back unseen.",
			sending(d, composeText)).Common("reply_to").
			FoundBy("write tell say ask let know notify reply answer respond quote mention tag ping everyone all " +
				"members whole announce alert"),
		wicket.Op("send_file", wicket.Write,
			"Send a photo, video, document, voice note or sticker from a folder that the owner has named.",
			d.sendFile).
			FoundBy("attach attachment upload share picture image pdf spreadsheet clip audio recording memo webp " +
				"meme caption view once disappearing vanishes self-destruct one time"),
		wicket.Op("send_location", wicket.Write,
			"Send a place as a pin on the map.",
			sending(d, composePlace)).
			FoundBy("share drop gps coordinates address where directions meet spot venue"),
		wicket.Op("send_contact", wicket.Write,
			"Send people's contact cards.",
			sending(d, composeCards)).
			FoundBy("share give pass vcard phone number details introduce"),
		wicket.Op("forward_message", wicket.Write,
			"Forward a message to another chat, marked as forwarded.",
			sending(d, composeForward)).
			FoundBy("pass along on relay resend share copy repost same someone else"),
		wicket.Op("create_poll", wicket.Write,
			"Send a poll, with a question and options to vote on.",
			sending(d, composePoll)).
			FoundBy("survey ask group choose decide pick choices ballot start"),
	}
}

// target is the parameters of any operation that sends a message.
type target struct {
	To    string `json:"to" alias:"chat,recipient"`
	Again bool   `json:"again,omitzero" jsonschema:"repeat what was just sent"`
}

func (t target) destination() target { return t }

type targeted interface{ destination() target }

// sending makes an operation's function of one that composes a message for a chat.
func sending[In targeted](d *Domain, compose func(view, store.Party, In) account.Send) handler[In, row] {
	return func(ctx context.Context, call *wicket.Call, in In) (row, error) {
		message, err := reading(d, addressing(compose))(ctx, call, in)
		if err != nil {
			return row{}, err
		}
		return d.send(ctx, call, message, account.SendOptions{Again: in.destination().Again})
	}
}

func addressing[In targeted](compose func(view, store.Party, In) account.Send) func(view, In) account.Send {
	return func(v view, in In) account.Send {
		to := v.Recipient(in.destination().To, "")
		if to.Kind == store.Channel {
			v.refuse("%s is a channel, which is not written to from here", to.Title())
		}
		message := compose(v, to, in)
		message.To = to.Address()
		return message
	}
}

// send sends a message, and returns it as the history has it, but for the words that the caller knows.
func (d *Domain) send(
	ctx context.Context, call *wicket.Call, message account.Send, options account.SendOptions,
) (row, error) {
	id, err := d.Account.Send(ctx, message, options)
	if err != nil {
		return row{}, err
	}
	call.Detail = wicket.Minimal
	return reading(d, func(v view, id store.ID) row { return v.plainRow(v.Message(id)) })(ctx, call, id)
}

// text fails unless a text can be a message.
func (v view) text(text string) string {
	const most = 65536
	if utf8.RuneCountInString(text) > most {
		v.Fail(wicket.Errorf(wicket.TooLarge, "text: over %d characters", most))
	}
	return v.need("text", text)
}

// quote returns the id of a message to reply to. One from another chat would show its words to those outside that.
func (v view) quote(id store.ID, to store.Party) store.ID {
	if id != 0 && v.live(id).Chat != to.ID {
		v.refuse("message %d is not in the chat with %s", id, to.Title())
	}
	return id
}

type textParams struct {
	target
	Text     string   `json:"text" alias:"message"`
	ReplyTo  store.ID `json:"reply_to,omitzero" jsonschema:"a message's id"`
	Mentions []string `json:"mentions,omitzero" jsonschema:"people, or everyone"`
}

func composeText(v view, to store.Party, in textParams) account.Send {
	message := account.Send{Text: v.text(in.Text), ReplyTo: v.quote(in.ReplyTo, to)}
	members := v.Members(to.ID)
	var mentioned []store.Party
	for _, name := range in.Mentions[:min(len(in.Mentions), len(members)+1)] {
		if name != "everyone" {
			mentioned = append(mentioned, v.Recipient(name, store.Person))
		}
	}
	for _, p := range mentioned {
		if !slices.ContainsFunc(members, func(m store.Member) bool { return m.ID == p.ID }) {
			v.refuse("%s is no member of %s, and cannot be mentioned there", p.Title(), to.Title())
		}
	}
	for _, member := range members {
		isNamed := slices.Contains(mentioned, member.Party)
		if !isNamed && (member.ID == store.Owner || !slices.Contains(in.Mentions, "everyone")) {
			continue
		}
		// The LID keeps a number from those who cannot see it. Each mention shows, so that nobody is called unseen.
		address := cmp.Or(member.LID, member.JID)
		user, _, _ := strings.Cut(address, "@")
		message.Mentions = append(message.Mentions, address)
		message.Text += " @" + user
	}
	return message
}

type placeParams struct {
	target
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
	Name      string  `json:"name,omitzero"`
	Address   string  `json:"address,omitzero"`
}

func composePlace(v view, _ store.Party, in placeParams) account.Send {
	if math.Abs(in.Latitude) > 90 || math.Abs(in.Longitude) > 180 {
		v.invalid("latitude must be within ±90, and longitude within ±180")
	}
	place := account.Place{Latitude: in.Latitude, Longitude: in.Longitude, Name: in.Name, Address: in.Address}
	return account.Send{Place: &place}
}

type cardsParams struct {
	target
	People []string `json:"people" jsonschema:"up to 20 names or +numbers"`
}

func composeCards(v view, _ store.Party, in cardsParams) (message account.Send) {
	if len(in.People) == 0 || len(in.People) > 20 {
		v.invalid("people: needs from 1 to 20")
		return message
	}
	for _, name := range in.People {
		p := v.Recipient(name, store.Person)
		if p.Phone() == "" {
			v.refuse("the number of %s is not known", p.Title())
		}
		message.Cards = append(message.Cards, account.Card{Name: cmp.Or(p.Name, p.Alias, p.Phone()), Phone: p.Phone()})
	}
	return message
}

type forwardParams struct {
	messageID
	target
}

func composeForward(v view, _ store.Party, in forwardParams) account.Send {
	return account.Send{Forward: v.Message(in.ID).ID}
}

type pollParams struct {
	target
	Question string   `json:"question"`
	Options  []string `json:"options"`
	Multiple bool     `json:"multiple,omitzero" jsonschema:"let each choose several"`
}

func composePoll(v view, _ store.Party, in pollParams) account.Send {
	distinct := slices.Compact(slices.Sorted(slices.Values(in.Options)))
	if len(distinct) < len(in.Options) || len(distinct) < 2 || len(distinct) > 12 || distinct[0] == "" {
		v.invalid("options: needs from 2 to 12, all different and none empty")
	}
	poll := account.Poll{Question: v.need("question", in.Question), Options: in.Options, Choices: 1}
	if in.Multiple {
		poll.Choices = 0
	}
	return account.Send{Poll: &poll}
}
