package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
)

// ask puts a question to the user and returns the answer in lower case.
func (e *env) ask(ctx context.Context, question string) (string, error) {
	_, _ = fmt.Fprint(e.stderr, question+" ")
	if e.answers == nil {
		e.answers = bufio.NewScanner(e.stdin)
	}
	answered := make(chan bool, 1)
	// A read of the terminal cannot be interrupted; it ends with the process.
	go func() { answered <- e.answers.Scan() }()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case ok := <-answered:
		if !ok {
			e.warnf("")
			return "", errors.New("no answer on standard input")
		}
		return strings.ToLower(strings.TrimSpace(e.answers.Text())), nil
	}
}

// confirm asks a question of yes or no. usual is what Enter alone stands for.
func (e *env) confirm(ctx context.Context, question string, usual bool) (bool, error) {
	choices := " [y/N]"
	if usual {
		choices = " [Y/n]"
	}
	answer, err := e.ask(ctx, question+choices)
	return err == nil && (answer == "y" || answer == "yes" || answer == "" && usual), err
}
