package main

import (
	"cmp"
	"os"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/team/replica"
	"wicket.example/wicket/internal/mcp/mcptest"
	"wicket.example/wicket/internal/running"
)

// chats share a server over stdio. One of them stays, while others come and go.
type chats struct {
	config, data string
	staying      *harness.Client
	serverPID    string
}

func chatConfig(version string) any {
	self, args := mcptest.Command()
	return map[string]any{"mcpServers": map[string]any{
		"common":   map[string]any{"command": self, "args": args, "shared": true},
		"changing": changing(version, true),
	}}
}

func startChats() *chats {
	c := &chats{config: harness.File(chatConfig("version-0")), data: harness.Dir()}
	c.staying = harness.Serve(c.config, c.data)
	c.serverPID = callIn(c.staying, "common/pid", "{}")
	return c
}

// callIn returns the reply, or else the error.
func callIn(chat *harness.Client, name, arguments string) string {
	reply, err := chat.Try("call_tool", `{"name":"`+name+`","arguments":`+arguments+`}`)
	if err != nil {
		return cmp.Or(reply, err.Error())
	}
	return reply
}

func (c *chats) troubles() []trouble {
	config := harness.File(chatConfig("version-0")) // which is never broken, so that a chat can always start
	return []trouble{
		{"A chat calls a shared server and ends", c.serverPID, time.Second, func() string {
			chat := harness.Serve(config, c.data)
			defer chat.Close()
			return callIn(chat, "common/pid", "{}")
		}},
		{"A chat is killed in a call to a shared server", "EOF", time.Second, func() string {
			chat := harness.Serve(config, c.data)
			defer chat.Close()
			callIn(chat, "common/pid", "{}")
			time.AfterFunc(impatient, func() { _ = chat.Cmd.Process.Kill() })
			return callIn(chat, "common/wait", "{}")
		}},
		{"A chat's config breaks, and changes a shared server", reloaded, time.Second,
			reload(c.config, chatConfig, func(name, arguments string) string {
				if pid := callIn(c.staying, "common/pid", "{}"); pid != c.serverPID {
					return "the unchanged server answers " + pid
				}
				return callIn(c.staying, name, arguments)
			})},
	}
}

// hosts returns the processes that run the shared servers, by the servers' names.
func (c *chats) hosts() map[string]*os.Process {
	var overview running.Overview
	harness.Check(json.Unmarshal([]byte(replica.Run(c.config, c.data, "status", "--json")), &overview))
	hosts := map[string]*os.Process{}
	for _, server := range overview.Servers {
		for _, process := range server.Processes {
			if process.Host != 0 {
				hosts[server.Name] = harness.Must(os.FindProcess(process.Host))
			}
		}
	}
	return hosts
}

// stop ends the chat that stayed, and the hosts, which would wait a minute for another.
func (c *chats) stop() {
	hosts := c.hosts()
	c.staying.Close()
	for _, host := range hosts {
		_ = host.Signal(syscall.SIGTERM)
	}
	time.Sleep(rest)
}
