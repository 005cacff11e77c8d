package dial

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
)

// A jar holds the cookies that a server sets, such as a load balancer's note of which replica has the session.
// It is in memory, and ends with its session.
type jar struct {
	*cookiejar.Jar
	configured *http.Request // holds the cookies of the config, which the server cannot replace
}

func newJar(configured http.Header) jar {
	cookies, _ := cookiejar.New(nil) // it never fails, and one host needs no list of public suffixes
	return jar{cookies, &http.Request{Header: configured}}
}

func (j jar) SetCookies(address *url.URL, cookies []*http.Cookie) {
	j.Jar.SetCookies(address, slices.DeleteFunc(cookies, func(cookie *http.Cookie) bool {
		_, err := j.configured.Cookie(cookie.Name)
		return err == nil
	}))
}

// onBehalfOf returns the remote to use for a call, which may be nil. In a shared session each caller starts with
// the session's cookies, and keeps to itself those that its own calls bring.
func (r Remote) onBehalfOf(c *call, address string) Remote {
	if !r.Shared || c == nil {
		return r
	}
	own, known := r.callerJars.Load(c.Caller)
	if !known {
		fresh := newJar(r.Header)
		if at, err := url.Parse(address); err == nil {
			inherited := r.jar.Cookies(at)
			for _, cookie := range inherited {
				cookie.Path = "/"
			}
			fresh.SetCookies(at, inherited)
		}
		own, _ = r.callerJars.LoadOrStore(c.Caller, fresh)
	}
	r.jar = own.(jar)
	return r
}

// Forget drops the cookies that a shared session keeps for a caller.
func (s *Session) Forget(caller string) {
	if s.callerJars != nil {
		s.callerJars.Delete(caller)
	}
}
