package dbtest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// PgBouncer starts PgBouncer in transaction mode in front of the database at
// server, and returns the URL that leads through it. Its clients take turns on at
// most poolSize connections. Each of settings is a line of its config.
func PgBouncer(t testing.TB, server string, poolSize int, settings ...string) string {
	t.Helper()
	target, err := pgconn.ParseConfig(server)
	check(t, err)
	database := fmt.Sprintf("host=%s port=%d dbname=%s user=%s password=%s",
		target.Host, target.Port, target.Database, target.User, target.Password)
	port := freePort(t)
	config := fmt.Sprintf(`[databases]
pooled = %s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = %d
server_round_robin = 1
%s
`, database, port, poolSize, strings.Join(settings, "\n"))
	file := filepath.Join(t.TempDir(), "pgbouncer.ini")
	check(t, os.WriteFile(file, []byte(config), 0o600))
	startPgBouncer(t, file)
	address := url.URL{
		Scheme:   "postgres",
		User:     url.User(target.User),
		Host:     fmt.Sprintf("127.0.0.1:%d", port),
		Path:     "pooled",
		RawQuery: "sslmode=disable",
	}
	return address.String()
}

func freePort(t testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// startPgBouncer returns once it listens, and stops it when the test ends.
func startPgBouncer(t testing.TB, configFile string) {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer" // Debian keeps it off an ordinary user's PATH.
	}
	command := exec.CommandContext(t.Context(), program, configFile)
	if os.Geteuid() == 0 {
		command.Args = append(command.Args, "--user", "nobody") // It refuses to run as root.
	}
	log, err := command.StderrPipe()
	check(t, err)
	if err := command.Start(); err != nil {
		t.Fatalf("the tests on PostgreSQL need pgbouncer: %v", err)
	}
	t.Cleanup(func() { _ = command.Wait() })
	var seen strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), "process up") {
			go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the process
			return
		}
		fmt.Fprintln(&seen, lines.Text())
	}
	t.Fatalf("pgbouncer did not start:\n%s", &seen)
}

// SessionState describes all that outlasts a transaction in the session that a new client of address gets.
func SessionState(t testing.TB, address string) string {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), address)
	check(t, err)
	defer conn.Close(t.Context())
	results, err := conn.Exec(t.Context(), `
		SELECT 'setting ' || name || '=' || setting FROM pg_settings WHERE source = 'session'
		UNION ALL SELECT 'prepared ' || statement FROM pg_prepared_statements
		UNION ALL SELECT 'cursor ' || name FROM pg_cursors
		UNION ALL SELECT 'channel ' || pg_listening_channels()
		UNION ALL SELECT 'table ' || relname FROM pg_class WHERE relnamespace = pg_my_temp_schema()
		UNION ALL SELECT 'lock ' || objid FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
		ORDER BY 1`).ReadAll()
	check(t, err)
	return fmt.Sprintf("%s", results[0].Rows)
}
