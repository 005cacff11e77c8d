package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/source/upstream/secret"
	"wicket.example/wicket/internal/storage/keyring"
)

// Login runs the authorization code flow for a server, and saves the tokens in
// dataDir. It calls show with the page that the user must open, and waits for
// their browser to come back.
func Login(ctx context.Context, dataDir string, server upstream.Config, show func(address string)) error {
	return logIn(ctx, dataDir, server, nil, show)
}

// LoginAt is [Login] for a provider whose two addresses are known, so that nothing is discovered.
func LoginAt(ctx context.Context, dataDir string, server upstream.Config, page, token string, show func(string)) error {
	return logIn(ctx, dataDir, server, &oauthex.AuthServerMeta{AuthorizationEndpoint: page, TokenEndpoint: token}, show)
}

func logIn(
	ctx context.Context, dataDir string, server upstream.Config, known *oauthex.AuthServerMeta, show func(string),
) error {
	if err := canLogIn(server); err != nil {
		return err
	}
	store := storeOf(dataDir, server)
	saved, err := store.read(ctx)
	if errors.Is(err, keyring.ErrAbsent) {
		return fmt.Errorf("%w; to do without it, log in with --forget first", err)
	}
	if err != nil {
		return err
	}
	// The user is spared a login that could not be saved.
	if err := store.keyring.Unlock(ctx); err != nil && !errors.Is(err, keyring.ErrAbsent) {
		return err
	}
	callback, err := listen(server.OAuth.CallbackPort)
	if err != nil {
		return err
	}
	defer callback.close()

	l := &login{server: server, saved: saved, client: clientFor(ctx, server.URL), callback: callback, show: show}
	l.known = known
	granted, issued, err := l.run(ctx)
	if err != nil {
		secrets := secret.NewSet(append(server.Secrets(), secret.In("secret", granted.ClientSecret)...))
		if secrets.AnyIn([]byte(err.Error())) { // a provider's refusal may repeat the request
			return errors.New(secrets.Text(err.Error()))
		}
		return err
	}
	return store.update(context.WithoutCancel(ctx), func(r *record) error {
		r.Grant, r.Token, r.Challenge = granted, tokenOf(issued), nil
		return nil
	})
}

func canLogIn(server upstream.Config) error {
	switch {
	case server.Broken != nil:
		return server.Broken
	case server.URL == "":
		return errors.New(`it is a local program, which takes its credentials from "env"`)
	case hasAuthorization(server):
		return errors.New(`its "headers" already hold an Authorization; remove that to log in`)
	case !isSecure(server.URL):
		return errors.New("its address is not https, so a token would travel in the clear")
	}
	return nil
}

func isSecure(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost")
}

// A login is one run of the flow.
type login struct {
	server   upstream.Config
	saved    record
	client   *http.Client
	callback *callback
	show     func(address string)
	// known, unless nil, is the provider. It has no issuer to compare an answer's with.
	known *oauthex.AuthServerMeta
}

func (l *login) run(ctx context.Context) (grant, *oauth2.Token, error) {
	found, err := l.discover(ctx)
	if err != nil {
		return grant{}, nil, err
	}
	g := grant{
		AuthURL: found.provider.AuthorizationEndpoint, TokenURL: found.provider.TokenEndpoint,
		Resource: found.resource, Scopes: l.scopes(found.scopes),
	}
	if err := l.checkProvider(g); err != nil {
		return grant{}, nil, err
	}
	if err := l.identify(ctx, found.provider, &g); err != nil {
		return grant{}, nil, err
	}
	issued, err := l.authorize(ctx, found.provider, g)
	// Entra ID says AADSTS9010010 or AADSTS901002.
	if err != nil && g.Resource != "" &&
		(strings.Contains(err.Error(), "invalid_target") || strings.Contains(err.Error(), "AADSTS90100")) {
		err = fmt.Errorf(`%w; if the provider takes no resource, set "oauth": {"resource": %q} in the server's entry`,
			err, noResource)
	}
	return g, issued, err
}

// scopes returns what to ask for: the config's scopes, else those that the
// server names now, named in its last refusal, or gave before.
func (l *login) scopes(named []string) []string {
	if len(l.server.OAuth.Scopes) > 0 {
		return l.server.OAuth.Scopes
	}
	return slices.Compact(slices.Sorted(slices.Values(
		slices.Concat(named, strings.Fields(parameter(l.saved.Challenge, "scope")), l.saved.Grant.Scopes))))
}

// checkProvider refuses a provider to which the user, or the client's secret, must not be sent.
func (l *login) checkProvider(g grant) error {
	if !isSecure(g.AuthURL) || !isSecure(g.TokenURL) {
		return errors.New("the authorization server's endpoints are not at https addresses")
	}
	// A server must not be able to send a client's secret to a new place.
	saved := l.saved.Grant
	if l.server.OAuth.ClientSecret == "" || saved.AuthURL == "" {
		return nil
	}
	for _, endpoint := range [][2]string{{saved.AuthURL, g.AuthURL}, {saved.TokenURL, g.TokenURL}} {
		if before, now := origin(endpoint[0]), origin(endpoint[1]); before != now {
			return fmt.Errorf(`its authorization server has changed from %s to %s; `+
				`if the client in "oauth" belongs to the new one, log in with --forget first`, before, now)
		}
	}
	return nil
}

// identify fills in the client that Wicket is to be for a provider, and registers one if the config gives none.
func (l *login) identify(ctx context.Context, provider *oauthex.AuthServerMeta, g *grant) error {
	given := l.server.OAuth
	document := strings.HasPrefix(given.ClientID, "https://")
	if given.ClientID != "" && (!document || provider.ClientIDMetadataDocumentSupported) {
		g.ClientID, g.ClientSecret = given.ClientID, given.ClientSecret
		g.AuthStyle = authStyle(given.ClientSecret, provider.TokenEndpointAuthMethodsSupported...)
		return nil
	}
	const remedy = `register a client with the provider and give "oauth": {"clientId": …, "callbackPort": …}, ` +
		`or give a token in "headers"`
	if provider.RegistrationEndpoint == "" {
		return errors.New("its authorization server does not register clients on request; " + remedy)
	}
	registered, err := oauthex.RegisterClient(ctx, provider.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName:              "Wicket",
		ApplicationType:         "native",
		RedirectURIs:            []string{l.callback.address},
		GrantTypes:              []string{"authorization_code", "refresh_token"},
		ResponseTypes:           []string{"code"},
		TokenEndpointAuthMethod: "none",
	}, l.client)
	if err != nil {
		return fmt.Errorf("registering a client: %w; %s", err, remedy)
	}
	g.ClientID, g.ClientSecret = registered.ClientID, registered.ClientSecret
	g.AuthStyle = authStyle(g.ClientSecret, cmp.Or(registered.TokenEndpointAuthMethod, "client_secret_basic"))
	return nil
}

// authStyle says where a client names itself to the token endpoint, given the methods that it may use.
func authStyle(secret string, methods ...string) oauth2.AuthStyle {
	switch {
	case secret == "" || slices.Contains(methods, "client_secret_post"):
		return oauth2.AuthStyleInParams
	case slices.Contains(methods, "client_secret_basic"):
		return oauth2.AuthStyleInHeader
	case slices.Contains(methods, "none"):
		return oauth2.AuthStyleInParams
	}
	return oauth2.AuthStyleAutoDetect
}

// authorize sends the user to the provider, and exchanges the code that comes back for tokens.
func (l *login) authorize(ctx context.Context, provider *oauthex.AuthServerMeta, g grant) (*oauth2.Token, error) {
	config := oauth2.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, RedirectURL: l.callback.address, Scopes: g.Scopes,
		Endpoint: oauth2.Endpoint{AuthURL: g.AuthURL, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle},
	}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	onPage := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier)}
	inExchange := []oauth2.AuthCodeOption{oauth2.VerifierOption(verifier)}
	if g.Resource != "" {
		resource := oauth2.SetAuthURLParam("resource", g.Resource)
		onPage, inExchange = append(onPage, resource), append(inExchange, resource)
	}
	// OpenID asks for a refresh token with a scope. Google has a parameter instead, which other providers must ignore.
	const offline = "offline_access"
	if !slices.Contains(provider.ScopesSupported, offline) {
		onPage = append(onPage, oauth2.AccessTypeOffline)
	} else if !slices.Contains(g.Scopes, offline) {
		config.Scopes = append(slices.Clip(g.Scopes), offline)
	}
	if origin(provider.Issuer) == "https://accounts.google.com" {
		onPage = append(onPage, oauth2.ApprovalForce) // else only a user's first login brings a refresh token
	}

	answer, err := l.callback.await(ctx, state, func() { l.show(config.AuthCodeURL(state, onPage...)) })
	if l.known != nil {
		answer.Del("iss")
	}
	if err == nil {
		err = checkAnswer(answer, provider)
	}
	if err != nil {
		return nil, err
	}
	client := &http.Client{Timeout: requestTimeout, CheckRedirect: sameOrigin}
	issued, err := config.Exchange(context.WithValue(ctx, oauth2.HTTPClient, client), answer.Get("code"), inExchange...)
	if err != nil {
		return nil, fmt.Errorf("getting the tokens: %w", err)
	}
	return issued, nil
}

// checkAnswer makes sure that the browser has brought a code, and from the provider that it was sent to (RFC 9207).
func checkAnswer(answer url.Values, provider *oauthex.AuthServerMeta) error {
	switch issuer := answer.Get("iss"); {
	case issuer != "" && !isIssuer(issuer, provider.Issuer):
		return fmt.Errorf("the issuer %.200q in the browser's answer does not match expected issuer %q",
			issuer, provider.Issuer)
	case answer.Get("code") == "":
		reason := strings.TrimSpace(answer.Get("error") + " " + answer.Get("error_description"))
		return fmt.Errorf("the authorization server refused: %.300q", reason)
	case issuer == "" && provider.AuthorizationResponseIssParameterSupported:
		return errors.New("the authorization server promises to name its issuer in the answer, but none was received")
	}
	return nil
}

// isIssuer reports whether a name is exactly the issuer, or fills in the tenant of one of Entra ID's templates.
func isIssuer(name, issuer string) bool {
	before, after, templated := strings.Cut(issuer, "/{tenantid}")
	if !templated {
		return name == issuer
	}
	tenant, starts := strings.CutPrefix(name, before+"/")
	tenant, ends := strings.CutSuffix(tenant, after)
	return starts && ends && tenant != "" && !strings.Contains(tenant, "/")
}
