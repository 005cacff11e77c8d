package domain

import (
	"cmp"
	"context"
	"os"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/store"
)

func (d *Domain) mediaOps() []*wicket.Operation {
	return []*wicket.Operation{
		wicket.Op("list_media", wicket.Read,
			"List the photos, videos, voice notes and documents of a chat or of all chats, without downloading them.",
			reading(d, listMedia)).
			FoundBy("attachments files pictures images pdfs stickers gallery shared received every type view once " +
				"audio clips recordings no speech words wordless silent sound effects music noise laughter"),
		wicket.Op("get_media", wicket.Read,
			"Download a message's photo, video, recording or document and get its path, or with show see it inline.",
			d.getMedia).
			FoundBy("save keep copy disk computer laptop folder grab attachment file pdf open view look display " +
				"describe picture image screenshot contents listen hear"),
		wicket.Op("transcribe_voice", wicket.Read,
			"Get what a voice note, audio or video message says, as text.",
			d.transcribeVoice).
			FoundBy("transcript transcription speech spoken words convert write out type recording memo listen " +
				"said saying dictation"),
	}
}

type mediaParams struct {
	scope
	Kind     store.Kind `json:"kind,omitzero" enum:"image,video,voice,audio,document,sticker,view_once"`
	Query    string     `json:"query,omitzero" jsonschema:"words in its name, caption or transcript"`
	Wordless bool       `json:"wordless,omitzero" jsonschema:"only recordings in which no speech was found"`
	paging
}

func listMedia(v view, in mediaParams) wicket.List[row] {
	f := v.filter(in.scope, in.Query)
	f.Kinds, f.Wordless = store.MediaKinds(), in.Wordless
	if in.Kind != "" {
		f.Kinds = []store.Kind{in.Kind}
	}
	return v.messages(f, false, in.paging)
}

func (d *Domain) message(ctx context.Context, id store.ID) (store.Message, error) {
	return store.Get(ctx, d.Account.Store, func(tx *store.Tx) store.Message { return tx.Message(id) })
}

type getMediaParams struct {
	messageID
	Show bool `json:"show,omitzero"`
}

type savedFile struct {
	Path string `json:"path"`
	Name string `json:"name,omitzero"`
	MIME string `json:"mime"`
	Size int64  `json:"size"`
}

func (d *Domain) getMedia(ctx context.Context, _ *wicket.Call, in getMediaParams) (*wicket.Result, error) {
	const maxShown = 3 << 20 // as base64, it stays under what model providers take
	m, err := d.message(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	file, err := d.Account.Attachment(ctx, m)
	if err != nil {
		return nil, err
	}
	saved := savedFile{d.Account.Store.Path(file.File), file.Name, file.MIME, file.Size}
	if !in.Show {
		return &wicket.Result{Data: saved}, nil
	}
	if file.Size > maxShown {
		return &wicket.Result{Data: saved, Note: "it is over 3 MiB, and so is not shown"}, nil
	}
	content, err := os.ReadFile(saved.Path)
	if err != nil {
		return nil, err
	}
	return wicket.Media(cmp.Or(file.Name, file.File), file.MIME, content)
}

type transcript struct {
	Text string `json:"text"`
}

func (d *Domain) transcribeVoice(ctx context.Context, _ *wicket.Call, in messageID) (transcript, error) {
	m, err := d.message(ctx, in.ID)
	switch {
	case err != nil:
		return transcript{}, err
	case m.Transcript != nil:
		return transcript{*m.Transcript}, nil
	case m.Kind != store.Voice && m.Kind != store.Audio && m.Kind != store.Video:
		return transcript{}, wicket.Errorf(wicket.Invalid, "message %d is no recording", m.ID)
	case d.Transcriber == nil:
		return transcript{}, wicket.Errorf(wicket.Unavailable, "no transcription endpoint is set").
			WithHint("the owner can start the server with --transcribe URL")
	}
	text, err := d.Transcriber.Transcript(ctx, m.ID)
	return transcript{text}, err
}
