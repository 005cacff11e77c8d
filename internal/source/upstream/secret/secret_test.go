package secret

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

func TestACredentialIsFoundInsideASetting(t *testing.T) {
	for _, test := range []struct{ name, value, credential string }{
		{"HEADERS", `{"headers": {"X-Acme": "plum-and-fig"}}`, "plum-and-fig"},
		{"DB_URL", "mongodb://app:p%40ss%2Fword@a:27017,b:27017/app?appName=me@home", "p@ss/word"},
		{"DB_URL", "jdbc:postgresql://db/app?user=app&password=Tr0ub4dor&ssl=true", "Tr0ub4dor"},
		{"DB_URL", "redis://:Tr0ub4dor@db", "Tr0ub4dor"},
		{"DB", "Server=db;Pwd={a;b c!d};Uid=app", "a;b c!d"},
		{"DB", "AccountName=app;AccountKey=c2VjcmV0c2VjcmV0==;EndpointSuffix=net", "c2VjcmV0c2VjcmV0=="},
		{"DB", "host=db password=Tr0ub4dor dbname=app", "Tr0ub4dor"},
		{"REPO_URL", "https://a1b2c3d4e5f6a7b8c9@git.example.com/app", "a1b2c3d4e5f6a7b8c9"},
		{"HOOK_URL", "https://example.com/s/a1b2c3d4e5f6a7b8c9/mcp", "a1b2c3d4e5f6a7b8c9"},
		{"Authorization", "Basic YXBwOlRyMHViNGRvcg==", "Tr0ub4dor"},
		{"Authorization", "ApiKey plum-and-fig", "plum-and-fig"},
		{"Cookie", "theme=dark; sid=a1b2c3d4e5f6a7b8c9", "a1b2c3d4e5f6a7b8c9"},
		{"APP_PASSWORD", "abcd efgh ijkl mnop", "abcd efgh ijkl mnop"},
	} {
		if got := NewSet(InSetting(test.name, test.value)).Text("<" + test.credential + ">"); got != "<"+Mask+">" {
			t.Errorf("%s gives %s", test.value, got)
		}
	}
}

func TestOrdinarySettingsAreNotCredentials(t *testing.T) {
	for name, value := range map[string]string{
		"AWS_REGION": "eu-central-1", "NODE_ENV": "production", "MODEL": "text-embedding-3-small", "DEBUG": "true",
		"API": "https://api.example.com/v1?format=json", "BIND": "127.0.0.1:8080", "CACHE": "/var/cache/none",
		"Notion-Version": "2022-06-28", "Content-Type": "application/json", "PWD": t.TempDir(),
		"DATABASE": "host=db.example.com dbname=shop_2024", "PYTHONIOENCODING": "utf-8",
		"DISABLED":          "delete_file,move_file",
		"MAX_OUTPUT_TOKENS": "128000", "GIT_AUTHOR_NAME": "Wicket Builder",
	} {
		if found := InSetting(name, value); found != nil {
			t.Errorf("%s gives %q", name, found)
		}
	}
}

func TestEverySpellingIsMaskedAndJSONStaysValid(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("abcXYZ019 \n\"\\/+=%&<é$.*[(")
	for range 300 {
		credential := "k"
		for range 12 {
			credential += string(alphabet[random.IntN(len(alphabet))])
		}
		set := NewSet([]string{credential})
		quoted := string(rawjson.Quote(credential))
		for _, spelling := range []string{
			credential, url.QueryEscape(credential), url.PathEscape(credential), quoted[1 : len(quoted)-1],
		} {
			value := jsontext.Value(`{"n":9007199254740993,"a":[` + string(rawjson.Quote("("+spelling+")")) + `]}`)
			if got := set.JSON(value); string(got) != `{"n":9007199254740993,"a":["([secret])"]}` {
				t.Fatalf("%s gives %s", value, got)
			}
		}
	}
}

func TestKeptMembersStayAsTheyAre(t *testing.T) {
	const tool = `{"name":"plum-and-fig","properties":{"name":{"description":"plum-and-fig"}}}`
	got := string(NewSet([]string{"plum-and-fig"}).JSON(jsontext.Value(tool), "name"))
	if !strings.HasPrefix(got, `{"name":"plum-and-fig"`) || !strings.Contains(got, Mask) {
		t.Error(got)
	}
}
