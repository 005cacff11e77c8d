// Command notes is an MCP server that keeps a note for each topic, in its working directory.
package main

import (
	"context"
	"errors"
	"log"
	"os"

	"wicket.example/wicket"
	"wicket.example/wicket/server"
)

type address struct {
	Topic string `json:"topic" enum:"home,work"`
}

type note struct {
	address
	Text string `json:"text" jsonschema:"the whole note"`
}

func read(_ context.Context, _ *wicket.Call, in address) (string, error) {
	text, err := os.ReadFile(in.Topic + ".note")
	if errors.Is(err, os.ErrNotExist) {
		return "", wicket.Errorf(wicket.NotFound, "there is no note on %s", in.Topic)
	}
	return string(text), err
}

func replace(_ context.Context, _ *wicket.Call, in note) (string, error) {
	return "saved", os.WriteFile(in.Topic+".note", []byte(in.Text), 0o600)
}

func main() {
	notes := &wicket.Domain{Name: "notes", Description: "Short notes", Operations: []*wicket.Operation{
		wicket.Op("read", wicket.Read, "Read the note on a topic.", read),
		wicket.Op("replace", wicket.Destructive, "Replace the note on a topic.", replace),
	}}
	s, err := server.New(server.Options{Name: "notes", Expose: server.Direct}, notes)
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	if err := s.Serve(context.Background(), os.Stdin, os.Stdout); err != nil {
		log.Print(err)
	}
}
