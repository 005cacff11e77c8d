package tokens

import "testing"

func TestApproximateDoesNotOverstateAddresses(t *testing.T) {
	const text = `{"comments_url":"https://api.example.com/repos/acme/shop/issues/comments",` +
		`"events_url":"https://api.example.com/users/acme/received_events","default_branch":"main"}`
	if got, want := Approximate(text), Count(text); 10*got < 8*want || 10*got > 11*want {
		t.Errorf("got %d of %d, where Estimate gives %d", got, want, Estimate(text))
	}
}
