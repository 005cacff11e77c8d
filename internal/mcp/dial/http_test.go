package dial

import (
	"net/url"
	"testing"
)

func TestHeadersFollowOnlyWithinAnOrigin(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"https://a.example/mcp", "https://A.example:443/mcp/"}: true,
		{"http://a.example", "https://a.example"}:               true,
		{"https://a.example", "http://a.example"}:               false,
		{"https://a.example", "http://a.example:443"}:           false,
		{"https://a.example", "https://a.example:8443"}:         false,
		{"http://a.example:8080", "https://a.example"}:          false,
		{"https://a.example", "https://b.a.example"}:            false,
	} {
		from, _ := url.Parse(pair[0])
		to, _ := url.Parse(pair[1])
		if WithinOrigin(from, to) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}
