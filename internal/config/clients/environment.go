package clients

import (
	"os"
	"runtime"
	"slices"
	"strings"
)

// Inherited returns the part of this process's environment that the client
// gives to a server that it starts. The server's entry adds to that.
func (c Client) Inherited() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !c.passes(strings.ToUpper(name))
	})
}

func (c Client) passes(name string) bool {
	switch c {
	case ClaudeDesktop, Cline:
		return slices.Contains(basicVariables(), name)
	case Codex:
		return slices.Contains(basicVariables(), name) || slices.Contains(strings.Fields(codexVariables), name)
	case Gemini:
		inName := func(word string) bool { return strings.Contains(name, word) }
		looksSecret := slices.ContainsFunc(strings.Fields(geminiSecretWords), inName)
		withheld := looksSecret || slices.Contains(strings.Fields(geminiSecretNames), name)
		return !withheld || strings.HasPrefix(name, "GEMINI_CLI_") || strings.HasPrefix(name, "GIT_CONFIG_")
	}
	return true
}

const (
	codexVariables = `LANG LC_ALL TMPDIR TZ __CF_USER_TEXT_ENCODING PATHEXT COMSPEC USERDOMAIN PROGRAMDATA TMP`

	geminiSecretWords = `TOKEN SECRET PASSWORD PASSWD KEY AUTH CREDENTIAL CREDS PRIVATE CERT`
	geminiSecretNames = `CLIENT_ID DB_URI CONNECTION_STRING AWS_DEFAULT_REGION AZURE_CLIENT_ID AZURE_TENANT_ID
		SLACK_WEBHOOK_URL TWILIO_ACCOUNT_SID DATABASE_URL GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_ACCOUNT FIREBASE_PROJECT_ID`
)

// basicVariables are those that the official TypeScript SDK passes on.
func basicVariables() []string {
	if runtime.GOOS == "windows" {
		return strings.Fields(`APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PROCESSOR_ARCHITECTURE
			SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE PROGRAMFILES`)
	}
	return strings.Fields(`HOME LOGNAME PATH SHELL TERM USER`)
}
