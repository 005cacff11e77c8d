package main

import (
	"strconv"
	"time"
)

func scriptTroubles(c client) []trouble {
	run := func(patience time.Duration, script string) string {
		return c.callTool(patience, "", "script", `{"script":`+strconv.Quote(script)+`}`)
	}
	const sum = `const replies = await Promise.all([1, 2, 3].map(n => call("steady/echo", {n})));
		const {item} = await call("shop/get", {how: "sum"});
		return item + " is " + replies.reduce((sum, reply) => sum + reply.n, 0);`
	return []trouble{
		{"None: a script calls a server and an API", "sum is 6", brief, func() string { return run(patient, sum) }},
		{"A script throws while its calls run", "gave up", time.Second, func() string {
			return run(patient, `call("waiting/wait"); throw new Error("gave" + " up");`)
		}},
		{"A script uses up its memory", "memory", 30 * time.Second, func() string {
			return run(patient, `for (const all = []; ; ) all.push(new ArrayBuffer(1 << 24));`)
		}},
		{"A client vanishes from an endless script", vanished, 10 * time.Second, func() string {
			return run(impatient, `for (;;);`)
		}},
	}
}
