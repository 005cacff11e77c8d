package account

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	_ "image/jpeg" // for a picture's size
	_ "image/png"
	"io"
	"net"
	"net/http"
	"os"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/store"
)

// A File is an attachment in the store, and how to send it.
type File struct {
	store.Attachment
	Kind     store.Kind
	ViewOnce bool
}

// upload returns the message for a file.
func (s *session) upload(ctx context.Context, f File, caption string) (*waE2E.Message, error) {
	content, err := os.Open(s.Store.Path(f.File))
	if err != nil {
		return nil, err
	}
	defer content.Close()
	mediaType := map[store.Kind]whatsmeow.MediaType{
		store.Image:    whatsmeow.MediaImage,
		store.Sticker:  whatsmeow.MediaImage,
		store.Video:    whatsmeow.MediaVideo,
		store.Voice:    whatsmeow.MediaAudio,
		store.Audio:    whatsmeow.MediaAudio,
		store.Document: whatsmeow.MediaDocument,
	}[f.Kind]
	up, err := s.net.UploadReader(ctx, content, nil, mediaType)
	if err != nil {
		return nil, err
	}
	switch f.Kind {
	case store.Image:
		size, _, _ := image.DecodeConfig(io.NewSectionReader(content, 0, f.Size)) // without it, a phone shows a square
		return &waE2E.Message{ImageMessage: &waE2E.ImageMessage{
			URL: &up.URL, DirectPath: &up.DirectPath, MediaKey: up.MediaKey, Mimetype: &f.MIME,
			FileSHA256: up.FileSHA256, FileEncSHA256: up.FileEncSHA256, FileLength: &up.FileLength,
			Caption: &caption, ViewOnce: &f.ViewOnce, Width: new(uint32(size.Width)), Height: new(uint32(size.Height)),
		}}, nil
	case store.Sticker:
		return &waE2E.Message{StickerMessage: &waE2E.StickerMessage{
			URL: &up.URL, DirectPath: &up.DirectPath, MediaKey: up.MediaKey, Mimetype: &f.MIME,
			FileSHA256: up.FileSHA256, FileEncSHA256: up.FileEncSHA256, FileLength: &up.FileLength,
		}}, nil
	case store.Video:
		return &waE2E.Message{VideoMessage: &waE2E.VideoMessage{
			URL: &up.URL, DirectPath: &up.DirectPath, MediaKey: up.MediaKey, Mimetype: &f.MIME,
			FileSHA256: up.FileSHA256, FileEncSHA256: up.FileEncSHA256, FileLength: &up.FileLength,
			Caption: &caption, ViewOnce: &f.ViewOnce,
		}}, nil
	case store.Voice, store.Audio:
		seconds, isOpus := OpusLength(content, f.Size)
		if isOpus {
			f.MIME = "audio/ogg; codecs=opus"
		}
		return &waE2E.Message{AudioMessage: &waE2E.AudioMessage{
			URL: &up.URL, DirectPath: &up.DirectPath, MediaKey: up.MediaKey, Mimetype: &f.MIME,
			FileSHA256: up.FileSHA256, FileEncSHA256: up.FileEncSHA256, FileLength: &up.FileLength,
			PTT: new(f.Kind == store.Voice), Seconds: &seconds, ViewOnce: &f.ViewOnce,
		}}, nil
	}
	return &waE2E.Message{DocumentMessage: &waE2E.DocumentMessage{
		URL: &up.URL, DirectPath: &up.DirectPath, MediaKey: up.MediaKey, Mimetype: &f.MIME,
		FileSHA256: up.FileSHA256, FileEncSHA256: up.FileEncSHA256, FileLength: &up.FileLength,
		Caption: &caption, FileName: &f.Name, Title: &f.Name,
	}}, nil
}

// OpusLength returns how long a recording is, if it is Opus in Ogg, as a voice note must be.
func OpusLength(content io.ReaderAt, size int64) (seconds uint32, isOpus bool) {
	const maxPage, rate = 1 << 16, 48000
	read := func(offset int64) []byte {
		page, _ := io.ReadAll(io.NewSectionReader(content, offset, maxPage)) // what cannot be read is no Opus
		return page
	}
	head, tail := read(0), read(max(0, size-maxPage))
	last := bytes.LastIndex(tail, []byte("OggS\x00"))
	if len(head) < 36 || string(head[28:36]) != "OpusHead" || last < 0 || len(tail) < last+14 {
		return 0, false
	}
	samples := binary.LittleEndian.Uint64(tail[last+6:]) // each page says how many have come so far
	return uint32(max(1, (samples+rate/2)/rate)), true
}

// Download fetches a message's attachment into the store.
type Download struct{ Message store.ID }

// Attachment returns a message's file, which it has downloaded if need be.
func (a *Account) Attachment(ctx context.Context, m store.Message) (store.Attachment, error) {
	if err := hasNoFile(m); err != nil || m.File != "" {
		return m.Attachment, err
	}
	return Do(ctx, a, Download{m.ID})
}

func hasNoFile(m store.Message) error {
	switch {
	case !m.Kind.IsMedia():
		return wicket.Errorf(wicket.NotFound, "message %d is of the kind %s, and has no file", m.ID, m.Kind)
	case m.File == "" && m.Key == "":
		return wicket.Errorf(wicket.NotFound, "message %d was exported without its file", m.ID).
			WithHint("the owner can export the chat with media, and import that")
	}
	return nil
}

func (d Download) run(ctx context.Context, s *session, _ int64) (store.Attachment, error) {
	m, err := s.message(ctx, d.Message)
	if err == nil {
		err = hasNoFile(m)
	}
	if err != nil || m.File != "" {
		return m.Attachment, err
	}
	temporary, err := os.CreateTemp(s.Store.Path(""), "part-")
	if err != nil {
		return m.Attachment, err
	}
	defer os.Remove(temporary.Name())
	defer temporary.Close()
	part, _ := attachmentOf(rawOf(m))
	err = s.net.DownloadToFile(ctx, part, temporary)
	if err != nil && !isPassing(err) {
		err = wicket.Errorf(wicket.NotFound, "WhatsApp no longer has the file of message %d (%v)", m.ID, err).
			WithHint("the owner can export the chat with media from the phone, and import that")
	}
	if err != nil {
		return m.Attachment, err
	}
	kept, err := s.Store.Keep(m.Name, m.MIME, io.NewSectionReader(temporary, 0, store.MaxFile+1))
	if err != nil {
		return m.Attachment, err
	}
	return kept, s.Store.Write(ctx, func(tx *store.Tx) { tx.SetFile(m.ID, kept) })
}

// isPassing reports whether a download failed on the way. Any other failure lies in the file, and would come again.
func isPassing(err error) bool {
	_, ofNetwork := errors.AsType[net.Error](err)
	_, cutOff := errors.AsType[*whatsmeow.DisconnectedError](err)
	answer, answered := errors.AsType[whatsmeow.DownloadHTTPError](err)
	isBusy := answered && (answer.StatusCode >= 500 || answer.StatusCode == http.StatusTooManyRequests)
	return ofNetwork || cutOff || isBusy ||
		errors.Is(err, whatsmeow.ErrNotConnected) || errors.Is(err, whatsmeow.ErrIQTimedOut)
}
