package doctor

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/source/upstream"
)

func examineServer(server upstream.Config, status upstream.Status) Finding {
	switch {
	case status.Err != nil:
		return Finding{Fail, server.Name, status.Err.Error(), advise(server, status.Err)}
	case status.Tools == 0:
		return Finding{Warn, server.Name, "answers, but lists no tools", ""}
	}
	summary := fmt.Sprintf("%s, protocol %s", clip.Count(status.Tools, "tool"), status.Protocol)
	return Finding{OK, server.Name, summary, ""}
}

// advise says what to do about a server's error, unless the error does.
func advise(server upstream.Config, err error) string {
	cause := upstream.OtherCause
	if failure, ok := errors.AsType[*upstream.Failure](err); ok {
		cause = failure.Cause
	}
	switch {
	case server.Broken != nil, cause == upstream.NeedsLogin:
		return ""
	case cause == upstream.BadCertificate:
		return "if its certificate comes from your own authority, add that to the system's, or name it in SSL_CERT_FILE"
	case cause == upstream.Denied:
		return `check the credentials in its "headers"`
	case server.URL != "":
		return `check that it is running, and that "url" is its MCP endpoint, which often ends in /mcp or /sse`
	case strings.Contains(server.Command, " ") && len(server.Args) == 0 && !canRun(server.Command):
		return `put only the program in "command", and its arguments in "args"`
	case cause == upstream.NoDirectory:
		return `make that folder, or correct "cwd"`
	case cause == upstream.NotExecutable:
		return `make it executable, or put its interpreter in "command" and the file in "args"`
	case cause == upstream.NotOnPath:
		return whereToGet(server.Command)
	}
	return `run its "command" and "args" in a terminal: it must keep running, and write only MCP messages to stdout`
}

// whereToGet names what to install for a well-known program, and is empty for any other.
func whereToGet(program string) string {
	switch program {
	case "npx", "node":
		return program + " comes with Node.js"
	case "uvx", "uv":
		return program + " comes with uv"
	case "docker":
		return program + " comes with Docker"
	case "bunx":
		return program + " comes with Bun"
	}
	return ""
}

func canRun(command string) bool {
	_, err := exec.LookPath(command)
	return err == nil || strings.Contains(command, "${")
}
