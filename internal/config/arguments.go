package config

import (
	"os"
	"slices"
	"strings"

	"wicket.example/wicket/internal/storage/tilde"
)

// homeInArguments gives a leading ~ in a command's arguments the meaning that it has at a shell's prompt, also after
// "--flag=". It leaves alone what another shell will read, which may be on another machine.
func homeInArguments(command string, args []string) []string {
	words := append([]string{command}, args...)
	inShell := false
	for i, arg := range args {
		switch programName(words[i]) {
		case "ssh", "wsl":
			return words[1:]
		case "sh", "bash", "zsh", "dash", "fish":
			inShell = true
		}
		flag, value, assigns := strings.Cut(arg, "=")
		switch {
		case inShell && slices.Contains([]string{"-c", "-lc", "-ic", "-lic", "-ec"}, words[i]): // a script
		case assigns && strings.HasPrefix(flag, "-"):
			words[i+1] = flag + "=" + homeInValue(value)
		case arg == "~":
			words[i+1] = tilde.Expand(arg)
		default:
			words[i+1] = homeInValue(arg)
		}
	}
	if args == nil {
		return nil
	}
	return words[1:]
}

// homeInValue replaces the ~ of a leading ~/. The rest is not tidied as a path, since it may be more than one.
func homeInValue(text string) string {
	if len(text) < 2 || text[0] != '~' || !os.IsPathSeparator(text[1]) {
		return text
	}
	return tilde.Expand("~") + text[1:]
}

// programName returns a command without its folder or ".exe", in lower case.
func programName(command string) string {
	return strings.TrimSuffix(strings.ToLower(command[strings.LastIndexAny(command, `/\`)+1:]), ".exe")
}
