package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/team/replica"
)

// findPgCtl also looks where Debian keeps it, off the PATH.
func findPgCtl() string {
	if path, err := exec.LookPath("pg_ctl"); err == nil {
		return path
	}
	if paths, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl"); paths != nil {
		return paths[len(paths)-1]
	}
	return ""
}

// A postgres is a server of the benchmark's own.
type postgres struct{ pgCtl, dir, url string }

func startPostgres(pgCtl string) postgres {
	address := replica.FreeAddress()
	_, port, _ := net.SplitHostPort(address)
	p := postgres{pgCtl, harness.Dir(), "postgres://wicket@" + address + "/postgres?sslmode=disable"}
	if os.Geteuid() == 0 {
		harness.Check(os.Chmod(os.TempDir(), 0o711))
		harness.Check(exec.Command("chown", "postgres", p.dir).Run())
	}
	p.control("initdb", "-o", "--username=wicket --auth=trust --encoding=UTF8 --no-sync")
	p.control("start", "-l", "log", "-o", "-p "+port+" -c listen_addresses=127.0.0.1 -c unix_socket_directories=''")
	return p
}

// control runs pg_ctl, which refuses to be root.
func (p postgres) control(args ...string) {
	args = append([]string{p.pgCtl, "-D", filepath.Join(p.dir, "data")}, args...)
	if os.Geteuid() == 0 {
		args = append([]string{"runuser", "-u", "postgres", "--"}, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = p.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%s: %v: %s", args, err, out))
	}
}

// The upstream and server blocks are those of docs/team.md.
const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log error.log;
events { worker_connections 2048; }
http {
	access_log off;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	upstream wicket { server %s; server %s; keepalive 64; }
	server {
		listen %s;
		client_max_body_size 16m;
		location / {
			proxy_pass http://wicket;
			proxy_http_version 1.1;
			proxy_set_header Host $http_host;
			proxy_set_header Connection "";
		}
	}
}`

func startNginx(first, second string) (address string, stop func()) {
	dir, address := harness.Dir(), replica.FreeAddress()
	settings := fmt.Appendf(nil, nginxConfig, first, second, address)
	harness.Check(os.WriteFile(filepath.Join(dir, "nginx.conf"), settings, 0o600))
	cmd := exec.Command("nginx", "-p", dir, "-e", "error.log", "-c", "nginx.conf")
	cmd.Stderr = os.Stderr
	harness.Check(cmd.Start())
	replica.Await(address)
	return address, func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	}
}
