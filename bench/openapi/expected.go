package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/source/openapi/openapitest"
	"wicket.example/wicket/internal/source/openapi/request"
)

// A task is one of WAPIIBench's.
type task struct {
	API    string
	Index  int
	Config struct {
		URL, Method  string
		Params, Data map[string]any
	}
}

func expected() {
	harness.Section("WAPIIBench", "The values of each expected request are given as arguments. The request must then "+
		"have the same method, path, query and body, in any encoding that the spec offers. Credentials are left aside.")
	var tasks []task
	text := harness.Must(os.ReadFile(harness.Data("openapi", "wapiibench", "test_data_final.json")))
	harness.Check(json.Unmarshal(text, &tasks))
	recorders := map[string]*openapitest.Recorder{}
	same := len(tasks)
	for _, t := range tasks {
		if recorders[t.API] == nil {
			path := harness.Data("openapi", "wapiibench", t.API+".yaml")
			recorders[t.API] = harness.Must(openapitest.Record(context.Background(), path, harness.Dir()))
			defer recorders[t.API].Close()
		}
		if err := t.try(recorders[t.API]); err != nil {
			log.Printf("%s, task %d: %v", t.API, t.Index, err)
			same--
		}
	}
	harness.Table{{"Tasks", "The same"}, {len(tasks), same}}.Print()
}

func (t task) try(recorder *openapitest.Recorder) error {
	address := harness.Must(url.Parse(t.Config.URL))
	path := address.EscapedPath()
	for _, base := range []string{"/api/1.0", "/api", "/calendar/v3"} {
		path = strings.TrimPrefix(path, base)
	}
	op, inPath := t.operation(recorder, path)
	if op == nil {
		return errors.New("the spec has no such operation")
	}
	arguments := map[string]any{}
	maps.Copy(arguments, t.Config.Params)
	for name, value := range inPath {
		arguments[name] = value
	}
	if !openapitest.Takes(op, request.WholeBody) {
		maps.Copy(arguments, t.Config.Data)
	} else if t.Config.Data != nil {
		arguments[request.WholeBody] = t.Config.Data
	}
	sent, err := recorder.Call(context.Background(), op, arguments)
	if err != nil {
		return err
	}
	if want := harness.Must(url.PathUnescape(path)); sent.URL.Path != want {
		return fmt.Errorf("the path is %s, not %s", sent.URL.Path, want)
	}
	return errors.Join(sameFields("query", sent.URL.Query(), t.Config.Params), sameBody(sent, t.Config.Data))
}

// operation returns the one with the most exact template that fits a path.
func (t task) operation(r *openapitest.Recorder, path string) (best *wicket.Operation, values map[string]string) {
	taken := len(path) + 1
	for route, op := range r.Operations {
		template, hasMethod := strings.CutPrefix(route, strings.ToUpper(t.Config.Method)+" ")
		found := openapitest.PathValues(template, path)
		size := 0
		for _, value := range found {
			size += len(value)
		}
		if hasMethod && found != nil && size < taken {
			best, values, taken = op, found, size
		}
	}
	return best, values
}

func sameBody(sent *http.Request, want map[string]any) error {
	if !request.IsJSON(sent.Header.Get("Content-Type")) {
		_ = sent.ParseMultipartForm(1 << 20) // which reads a plain form too
		if form := sent.MultipartForm; form != nil {
			for name, files := range form.File {
				sent.PostForm.Set(name, string(harness.Must(io.ReadAll(harness.Must(files[0].Open())))))
			}
		}
		return sameFields("form", sent.PostForm, want)
	}
	var got map[string]any
	harness.Check(json.NewDecoder(sent.Body).Decode(&got))
	if len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
		return fmt.Errorf("the body is %v, not %v", got, want)
	}
	return nil
}

func sameFields(place string, got url.Values, want map[string]any) error {
	same := len(got) == len(want)
	for name, value := range want {
		same = same && strings.Join(got[name], ",") == textOf(value)
	}
	if !same {
		return fmt.Errorf("the %s is %v, not %v", place, got, want)
	}
	return nil
}

func textOf(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case []any:
		texts := make([]string, len(value))
		for i, element := range value {
			texts[i] = textOf(element)
		}
		return strings.Join(texts, ",")
	}
	return string(harness.Must(json.Marshal(value)))
}
