package tokens

import "testing"

func TestCountIsO200k(t *testing.T) {
	for text, want := range map[string]int{"": 0, "hello world": 2, "tiktoken is great!": 6, "お誕生日おめでとう": 8} {
		if got := Count(text); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestEstimateIsWithinAThird(t *testing.T) {
	for _, text := range []string{
		"The gateway keeps a small, fixed list of tools, and finds the others when a request needs them.",
		`{"id":48213,"title":"Fix the login page","labels":["bug","urgent"],"updatedAt":"2026-03-14T09:26:53Z"}`,
		"func add(a, b int) int {\n\treturn a + b\n}\n",
		"Шлюз хранит небольшой список инструментов и находит остальные по запросу.",
		"网关只保留一个很小的工具列表，其余的工具在需要时再查找。",
	} {
		if got, want := Estimate(text), Count(text); 3*got < 2*want || 3*got > 4*want {
			t.Errorf("%q: estimated %d of %d", text, got, want)
		}
	}
}
