package oauth

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"
)

// patience is how long a person has to log in.
const patience = 10 * time.Minute

// A callback is the address on this machine that the browser returns to.
type callback struct {
	address  string
	listener net.Listener
}

func listen(port int) (*callback, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, fmt.Errorf("listening for the browser: %w", err)
	}
	host := listener.Addr().String()
	if port != 0 {
		host = fmt.Sprintf("localhost:%d", port) // as clients are usually registered
	}
	return &callback{address: "http://" + host + "/callback", listener: listener}, nil
}

func (c *callback) close() { c.listener.Close() }

// await calls start, and returns the first answer that carries state. Any page
// or program on the machine can send others.
func (c *callback) await(ctx context.Context, state string, start func()) (url.Values, error) {
	answers := make(chan url.Values, 1)
	receive := func(w http.ResponseWriter, r *http.Request) {
		answer := r.URL.Query()
		if subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(state)) != 1 {
			http.Error(w, "This is not the login that Wicket is waiting for.", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintln(w, "Wicket has the answer. Close this page and go back to the terminal.")
		select {
		case answers <- answer:
		default:
		}
	}
	server := &http.Server{ReadHeaderTimeout: requestTimeout, Handler: http.HandlerFunc(receive)}
	go server.Serve(c.listener) //nolint:errcheck // it ends with the error of being closed
	defer func() {
		// Let the page go out, but wait for no connection that the browser opened in reserve.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = server.Shutdown(ctx)
		server.Close()
	}()
	start()

	select {
	case answer := <-answers:
		return answer, nil
	case <-time.After(patience):
		return nil, errors.New("the browser did not come back within 10 minutes")
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
