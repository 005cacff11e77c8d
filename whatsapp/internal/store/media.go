package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"mime"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket"
)

// MaxFile is the size of the largest attachment, which is WhatsApp's own limit.
const MaxFile = 2 << 30

// Path returns where an attachment's copy is.
func (s *Store) Path(file string) string { return filepath.Join(s.Dir, "media", file) }

// Keep copies an attachment into the store, under a name that is made from its content.
func (s *Store) Keep(name, mimeType string, content io.Reader) (Attachment, error) {
	temporary, err := os.CreateTemp(s.Path(""), "part-")
	if err != nil {
		return Attachment{}, err
	}
	defer os.Remove(temporary.Name())
	digest := sha256.New()
	size, err := io.Copy(io.MultiWriter(temporary, digest), io.LimitReader(content, MaxFile+1))
	if err := errors.Join(err, temporary.Sync(), temporary.Close()); err != nil {
		return Attachment{}, err
	}
	if size > MaxFile {
		return Attachment{}, wicket.Errorf(wicket.TooLarge, "%s is larger than %d GiB", name, MaxFile>>30)
	}
	a := Attachment{Name: name, MIME: cmp.Or(mimeType, TypeOf(name)), Size: size}
	a.File = hex.EncodeToString(digest.Sum(nil)[:16]) + extensionOf(a)
	return a, os.Rename(temporary.Name(), s.Path(a.File))
}

// mediaTypes pairs the extensions that WhatsApp uses with their types, which many systems do not know.
func mediaTypes() [][2]string {
	return [][2]string{
		{".jpg", "image/jpeg"}, {".png", "image/png"}, {".webp", "image/webp"}, {".mp4", "video/mp4"},
		{".3gp", "video/3gpp"}, {".mov", "video/quicktime"}, {".ogg", "audio/ogg"}, {".opus", "audio/ogg"},
		{".m4a", "audio/mp4"}, {".mp3", "audio/mpeg"}, {".aac", "audio/aac"}, {".amr", "audio/amr"},
		{".wav", "audio/wav"}, {".vcf", "text/vcard"}, {".txt", "text/plain"}, {".pdf", "application/pdf"},
	}
}

// TypeOf returns the media type that a file's name implies.
func TypeOf(name string) string {
	extension := strings.ToLower(path.Ext(name))
	for _, pair := range mediaTypes() {
		if pair[0] == extension {
			return pair[1]
		}
	}
	return cmp.Or(mime.TypeByExtension(extension), "application/octet-stream")
}

// extensionOf returns an extension that is safe in a path, though a stranger chose the name.
func extensionOf(a Attachment) string {
	for _, pair := range mediaTypes() {
		if strings.HasPrefix(a.MIME, pair[1]) {
			return pair[0]
		}
	}
	extension := strings.ToLower(path.Ext(a.Name))
	if len(extension) > 6 || strings.Trim(extension, "abcdefghijklmnopqrstuvwxyz0123456789") != "." {
		return ""
	}
	return extension
}

// SetFile notes where a message's attachment is kept, unless the message was deleted meanwhile.
func (tx *Tx) SetFile(id ID, a Attachment) {
	tx.exec(`UPDATE messages SET file = ?, size = ? WHERE id = ? AND kind <> ?`, a.File, a.Size, id, Deleted)
	tx.released = append(tx.released, a.File)
}

// unusedFiles returns the files that this transaction has left without a message.
func (tx *Tx) unusedFiles() []string {
	return slices.DeleteFunc(tx.released, func(file string) bool {
		const holder = `SELECT id FROM messages WHERE file = ? AND file <> '' LIMIT 1`
		return file == "" || column[ID](tx, holder, file) != nil
	})
}

// untranscribed selects the voice notes m that have no transcript, and can be had.
const untranscribed = `m.kind = 'voice' AND m.kind <> 'text' AND (m.file <> '' OR m.key <> '')
	AND NOT EXISTS (SELECT 1 FROM transcripts WHERE message = m.id AND text IS NOT NULL)`

// Untranscribed returns the newest voice notes that have no transcript, and on which the named transcriber
// has failed less than three times. Those that need a download are left out unless the account is connected.
func (tx *Tx) Untranscribed(by string) []ID {
	const failures = `coalesce((SELECT failures FROM transcripts WHERE message = m.id AND tried = ?1), 0)`
	return column[ID](tx, `SELECT id FROM messages m WHERE `+untranscribed+` AND `+failures+` < 3
		AND (m.file <> '' OR ?2) ORDER BY `+failures+`, id DESC LIMIT 100`, by, tx.Connection().State == Connected)
}

// SetTranscript keeps what a recording says, or with nil counts a transcriber's failure to find that out.
func (tx *Tx) SetTranscript(id ID, text *string, by string) {
	tx.exec(`INSERT INTO transcripts SELECT id, ?2, ?2 IS NULL, ?3 FROM messages WHERE id = ?1 AND kind <> 'deleted'
		ON CONFLICT DO UPDATE SET text = ?2, failures = excluded.failures + iif(tried = ?3, failures, 0), tried = ?3`,
		id, text, by)
	tx.stale = append(tx.stale, id)
}
