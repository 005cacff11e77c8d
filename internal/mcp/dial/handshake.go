package dial

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// probePatience is how long a server may be silent after server/discover, before
// it is taken for a legacy one that ignores what it does not know.
const probePatience = 3 * time.Second

var errSilent = errors.New("no answer to server/discover")

// open agrees on a revision, trying the preferred era first, and closes the
// session if there is none.
func (s *Session) open(ctx context.Context) (*Session, error) {
	handshake := s.legacyFirst
	if s.options.Modern {
		handshake = s.modernFirst
	}
	if err := handshake(ctx); err != nil {
		s.Close()
		return nil, err
	}
	s.followLists(ctx)
	return s, nil
}

func (s *Session) modernFirst(ctx context.Context) error {
	patient, cancel := context.WithTimeoutCause(ctx, probePatience, errSilent)
	defer cancel()
	err := s.discover(patient)
	switch {
	case err == nil || ctx.Err() != nil || s.Err() != nil:
		return err
	case errors.Is(err, errSilent):
		return s.legacyFirst(ctx) // a modern server that was only slow to start refuses initialize
	}
	// A legacy server may meet a request before initialize with any failure, even 401 or a dropped connection.
	if again := s.initialize(ctx); refused(err) || !refused(again) {
		return again
	}
	return err // such as a modern server's demand for a login
}

func (s *Session) legacyFirst(ctx context.Context) error {
	err := s.initialize(ctx)
	if !refused(err) || ctx.Err() != nil || s.Err() != nil {
		return err
	}
	// Having answered, the server is not still starting.
	patient, cancel := context.WithTimeoutCause(ctx, 2*probePatience, errSilent)
	defer cancel()
	if again := s.discover(patient); !refused(again) {
		return again
	}
	return err // of two refusals, the legacy one tells more: most servers are legacy
}

// refused reports whether the other era, or the other transport, is worth a try.
func refused(err error) bool {
	status, ok := errors.AsType[*StatusError](err)
	return isRPCError(err) || errors.Is(err, errSilent) || errors.Is(err, errNoAnswer) || ok && !status.denied()
}

func (s *Session) discover(ctx context.Context) error {
	params := rawjson.Object(member{Name: "_meta", Value: s.modernMeta(nil, s.options.Capabilities, "")})
	result, err := s.request(ctx, "server/discover", params)
	failure, ok := errors.AsType[*mcp.Error](err)
	if ok && failure.Code == mcp.UnsupportedVersion && listsModern(rawjson.Get(failure.Data, "supported")) {
		result, err = s.request(ctx, "server/discover", params) // replicas in the middle of an upgrade disagree
	}
	if err != nil {
		return err
	}
	if offered := rawjson.Get(result, "supportedVersions"); !listsModern(offered) {
		return mcp.Errorf(mcp.UnsupportedVersion, "it speaks only the protocol versions %s", offered)
	}
	s.agree(mcp.Modern, result, rawjson.Get(result, "_meta", mcp.MetaServerInfo))
	return nil
}

func listsModern(versions jsontext.Value) bool {
	for version := range rawjson.Elements(versions) {
		if rawjson.Text(version) == mcp.Modern {
			return true
		}
	}
	return false
}

func (s *Session) initialize(ctx context.Context) error {
	result, err := s.offer(ctx, mcp.Legacy)
	// A server should name its own revision in answer to a newer one, but some refuse it.
	for _, older := range mcp.Versions()[2:] {
		if refusesVersion(err) {
			result, err = s.offer(ctx, older)
		}
	}
	if err != nil {
		return err
	}
	// Revisions differ only in what passes through, so any that a server names will do.
	version := rawjson.Text(rawjson.Get(result, "protocolVersion"))
	if version == "" {
		return fmt.Errorf("its answer to initialize names no protocol version: %.200s", result)
	}
	if _, err := time.Parse(time.DateOnly, version); err != nil {
		version = mcp.Legacy
	}
	s.agree(min(version, mcp.Legacy), result, rawjson.Get(result, "serverInfo"))
	if err := s.notify(ctx, "notifications/initialized"); !refused(err) {
		return err
	}
	return nil // a server that has no use for the notification may still serve
}

func (s *Session) offer(ctx context.Context, version string) (jsontext.Value, error) {
	return s.request(ctx, "initialize", rawjson.Object(
		member{Name: "protocolVersion", Value: rawjson.Quote(version)},
		member{Name: "capabilities", Value: mcp.Relayed(s.options.Capabilities)},
		member{Name: "clientInfo", Value: s.identity()}))
}

// refusesVersion reports whether an older revision might be accepted where initialize has failed.
func refusesVersion(err error) bool {
	if failure, ok := errors.AsType[*mcp.Error](err); ok && listsModern(rawjson.Get(failure.Data, "supported")) {
		return false
	}
	return refused(err) && strings.Contains(strings.ToLower(err.Error()), "version")
}

func (s *Session) agree(version string, result, info jsontext.Value) {
	s.Server = Server{
		Protocol:     version,
		Capabilities: rawjson.Get(result, "capabilities").Clone(),
		Info:         info.Clone(),
		Instructions: rawjson.Text(rawjson.Get(result, "instructions")),
	}
	s.transport.agreed(version)
}

func (s *Session) identity() jsontext.Value {
	return rawjson.Object(
		member{Name: "name", Value: jsontext.Value(`"wicket"`)},
		member{Name: "version", Value: rawjson.Quote(s.options.Version)})
}

// modernMeta adds to a request's _meta what stands in for the handshake.
func (s *Session) modernMeta(meta, capabilities jsontext.Value, logLevel string) jsontext.Value {
	level := member{Name: mcp.MetaLogLevel}
	if logLevel != "" {
		level.Value = rawjson.Quote(logLevel)
	}
	return rawjson.With(meta, level,
		member{Name: mcp.MetaVersion, Value: jsontext.Value(`"` + mcp.Modern + `"`)},
		member{Name: mcp.MetaCapabilities, Value: mcp.Relayed(capabilities)},
		member{Name: mcp.MetaClientInfo, Value: s.identity()})
}
