package server_test

import (
	"context"
	"fmt"
	"log"

	"wicket.example/wicket"
	"wicket.example/wicket/server"
)

type note struct {
	Text string `json:"text" jsonschema:"what to remember"`
	Tag  string `json:"tag,omitzero" enum:"home,work"`
}

func notes() *wicket.Domain {
	add := func(_ context.Context, call *wicket.Call, in note) (string, error) {
		return call.Caller + " noted " + in.Text, nil
	}
	return &wicket.Domain{Name: "notes", Description: "Short notes", Operations: []*wicket.Operation{
		wicket.Op("add", wicket.Write, "Add a note.", add),
	}}
}

func ExampleServer_Invoke() {
	ctx := context.Background()
	s, err := server.New(server.Options{}, notes())
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()

	result, err := s.Invoke(ctx, server.Caller{Name: "cron"}, "notes/add", note{Text: "milk"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Data)
	// Output: cron noted milk
}

func ExampleOptions_steps() {
	report := func(ctx context.Context, call *wicket.Call, next wicket.Next) (*wicket.Result, error) {
		result, err := next(ctx)
		fmt.Println(call.Caller, call.Operation, call.Arguments, err)
		return result, err
	}
	s, err := server.New(server.Options{Steps: []wicket.Step{report}}, notes())
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()

	if _, err := s.Invoke(context.Background(), server.Caller{Name: "cron"}, "notes/add", note{Text: "milk"}); err != nil {
		log.Fatal(err)
	}
	// Output: cron notes/add {"text":"milk"} <nil>
}

func ExampleOptions_scopesOf() {
	scopesOf := func(caller server.Caller) server.Scopes {
		if caller.Name == "admin" {
			return server.Scopes{Allow: []string{"*"}}
		}
		return server.Scopes{}
	}
	s, err := server.New(server.Options{Allow: []string{"*:read"}, ScopesOf: scopesOf}, notes())
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()

	for _, name := range []string{"admin", "guest"} {
		_, err := s.Invoke(context.Background(), server.Caller{Name: name}, "notes/add", note{Text: "milk"})
		fmt.Println(name, err == nil)
	}
	// Output:
	// admin true
	// guest false
}

func ExampleServer_SetDomains() {
	s, err := server.New(server.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()

	if err := s.SetDomains(notes()); err != nil {
		log.Fatal(err)
	}
	_, err = s.Invoke(context.Background(), server.Caller{Name: "cron"}, "notes/add", note{Text: "milk"})
	fmt.Println(err)
	// Output: <nil>
}
