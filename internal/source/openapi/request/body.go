package request

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"mime"
	"mime/multipart"
	"net/textproto"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// FileSchema is the JSON Schema of an argument that is a file.
const FileSchema = `{"type":["object","string"],"description":"A file: its text, or an object with text or base64.",` +
	`"properties":{"filename":{"type":"string"},"text":{"type":"string"},"base64":{"type":"string"},` +
	`"mediaType":{"type":"string"}}}`

// Essence returns a media type without its parameters.
func Essence(mediaType string) string {
	essence, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(essence))
}

// IsJSON reports whether a media type is a kind of JSON.
func IsJSON(mediaType string) bool {
	essence := Essence(mediaType)
	return strings.HasSuffix(essence, "/json") || strings.HasSuffix(essence, "+json")
}

// write gives a request the body that the arguments make. The body may be nil, and then takes none.
func (b *Body) write(r *Request, arguments jsontext.Value) error {
	given := 0
	for name, value := range rawjson.Members(arguments) {
		if b.takes(string(name)) {
			given++
		} else if !isAbsent(value) {
			return invalid(string(name), "not a parameter of this tool")
		}
	}
	if b == nil || given == 0 && !b.SentEmpty {
		return nil
	}
	value := only(arguments, b.takes)
	if b.Whole {
		value = rawjson.Get(arguments, WholeBody)
		if isAbsent(value) {
			return nil
		}
	}
	mediaType, data, err := b.encode(value)
	if err != nil {
		return err
	}
	r.Header.Set("Content-Type", mediaType)
	r.Body = data
	return nil
}

func (b *Body) takes(argument string) bool {
	switch {
	case b == nil:
		return false
	case b.Whole:
		return argument == WholeBody
	}
	return b.Open || b.field(argument).Name != ""
}

func (b *Body) field(name string) Field {
	if i := slices.IndexFunc(b.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return b.Fields[i]
	}
	return Field{}
}

func (b *Body) encode(value jsontext.Value) (mediaType string, data []byte, err error) {
	isGivenFile := func(f Field) bool { return f.File && !isAbsent(rawjson.Get(value, f.Name)) }
	isObject := value.Kind() == '{'
	switch essence := Essence(b.MediaType); {
	case isObject && (essence == Multipart || slices.ContainsFunc(b.Fields, isGivenFile)):
		return b.multipart(value)
	case isObject && essence == Form:
		var pairs []pair
		for name, member := range rawjson.Members(rawjson.WithoutNulls(value)) {
			pairs = append(pairs, b.field(string(name)).formEncoding(member).pairs(string(name), member, escape)...)
		}
		return b.MediaType, []byte(join(pairs, "&")), nil
	case b.TakesPatchList && value.Kind() == '[':
		return JSONPatch, []byte(compact(value)), nil
	case IsJSON(essence):
		return b.MediaType, []byte(compact(value)), nil
	}
	f, err := fileOf(WholeBody, value)
	return cmp.Or(f.MediaType, b.MediaType), f.data, err
}

// formEncoding returns the field's encoding. If the file names none, an object is JSON and a list is repeated.
func (f Field) formEncoding(value jsontext.Value) Encoding {
	switch {
	case f.Style != "":
		return f.Encoding
	case value.Kind() == '{', isNested(value) && IsJSON(f.MediaType):
		return Encoding{Style: AsJSON}
	}
	return Encoding{Style: FormStyle, Explode: true}
}

func (b *Body) multipart(value jsontext.Value) (mediaType string, data []byte, err error) {
	var buffer bytes.Buffer
	w := multipart.NewWriter(&buffer)
	for key, member := range rawjson.Members(rawjson.WithoutNulls(value)) {
		name := string(key)
		field := b.field(name)
		if field.File {
			if err := writeFiles(w, field, member); err != nil {
				return "", nil, err
			}
			continue
		}
		partType := ""
		if field.Style == "" && (holdsObjects(member) || IsJSON(field.MediaType)) {
			partType = JSON
		}
		for _, p := range field.formEncoding(member).pairs(name, member, verbatim) {
			writePart(w, p.name, "", partType, []byte(p.value))
		}
	}
	err = w.Close()
	return w.FormDataContentType(), buffer.Bytes(), err
}

func holdsObjects(value jsontext.Value) bool {
	for element := range rawjson.Elements(value) {
		return element.Kind() == '{'
	}
	return value.Kind() == '{'
}

func writeFiles(w *multipart.Writer, field Field, value jsontext.Value) error {
	files := []jsontext.Value{value}
	if value.Kind() == '[' {
		files = slices.Collect(rawjson.Elements(value))
	}
	for _, value := range files {
		f, err := fileOf(field.Name, value)
		if err != nil {
			return err
		}
		mediaType := cmp.Or(f.MediaType, field.MediaType, mime.TypeByExtension(path.Ext(f.Filename)), Bytes)
		writePart(w, field.Name, cmp.Or(f.Filename, field.Name), mediaType, f.data)
	}
	return nil
}

// writePart quotes names as a browser does, since many servers know no other way.
func writePart(w *multipart.Writer, name, filename, mediaType string, data []byte) {
	quoter := strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A", `\`, `\\`)
	text := `form-data; name="` + quoter.Replace(name) + `"`
	if filename != "" {
		text += `; filename="` + quoter.Replace(filename) + `"`
	}
	header := textproto.MIMEHeader{"Content-Disposition": {text}}
	if mediaType != "" {
		header.Set("Content-Type", mediaType)
	}
	part, _ := w.CreatePart(header) // writing to memory cannot fail
	_, _ = part.Write(data)
}

// A file is an argument of the form [FileSchema].
type file struct {
	Filename  string  `json:"filename"`
	Text      *string `json:"text"`
	Base64    *string `json:"base64"`
	MediaType string  `json:"mediaType"`

	data []byte
}

func fileOf(argument string, value jsontext.Value) (f file, err error) {
	if value.Kind() != '{' {
		return file{data: []byte(textOf(value))}, nil
	}
	err = json.Unmarshal(value, &f, json.RejectUnknownMembers(true))
	if err != nil || (f.Text == nil) == (f.Base64 == nil) {
		return file{}, invalid(argument, "give the file's text, or {filename?, mediaType?} with either text or base64")
	}
	if f.MediaType != "" {
		essence, parameters, err := mime.ParseMediaType(f.MediaType)
		if err != nil {
			return file{}, invalid(argument, "its mediaType is not one such as image/png")
		}
		f.MediaType = mime.FormatMediaType(essence, parameters)
	}
	if f.Text != nil {
		f.data = []byte(*f.Text)
		return f, nil
	}
	if f.data, err = base64.StdEncoding.DecodeString(*f.Base64); err != nil {
		return file{}, invalid(argument, "its base64 is not valid")
	}
	return f, nil
}
