package main

import "testing"

func TestAShapeThatWasLearnedUnderOneConfigIsNotShownUnderAnother(t *testing.T) {
	t.Parallel()
	const config, find = `{"mcpServers":{"db":{"command":"mcptest"}}}`, `{"name":"db/echo"}`
	d := newDesk(t, `{}`)
	staff, shop := d.folder("one", "staff.json", config), d.folder("two", "shop.json", config)
	staff.run("call", "db/echo", `{"address":1,"name":"x"}`)
	holds(t, staff.chat()("find_tool", find), "address")
	found := shop.chat()("find_tool", find)
	holds(t, found, "db/echo")
	lacks(t, found, "address")
}
