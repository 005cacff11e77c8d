package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 1 {
		main()
		return
	}
	m.Run()
}

func TestTheOfficialClientConvertsALength(t *testing.T) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: exec.Command(os.Args[0])}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "units", Arguments: map[string]string{
		"cmd": "convert", "params": `{"value":2,"from":"mi","to":"km"}`,
	}})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := result.Content[0].(*mcp.TextContent).Text, `{"ok":true,"cmd":"convert","data":3.218688}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAProgramOnTheLibraryLinksFewModules(t *testing.T) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}"
	listed, err := exec.Command("go", "list", "-deps", "-f", format).Output()
	if err != nil {
		t.Fatal(err)
	}
	modules := slices.Compact(slices.Sorted(strings.FieldsSeq(string(listed))))
	if len(modules) > 8 || slices.Contains(modules, "github.com/modelcontextprotocol/go-sdk") {
		t.Errorf("it links %v", modules)
	}
}
