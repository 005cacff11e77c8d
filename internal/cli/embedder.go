package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/search/embed/hub"
	"wicket.example/wicket/internal/search/tools"
)

func embedderCommand(e *env) *cobra.Command {
	status := e.withApp(func(_ context.Context, a *app.App, _ []string) error { return e.showEmbedder(a) })
	command := &cobra.Command{
		Use:   "embedder",
		Short: "Manage the local model for search by meaning",
		Args:  cobra.NoArgs,
		RunE:  status,
	}
	command.AddCommand(&cobra.Command{
		Use:   "pull [MODEL]",
		Short: "Download a model from Hugging Face, or take it from a folder",
		Long: "Download a model from Hugging Face, or take it from a folder. " +
			"Tool, memory and doc search then use it.\n" +
			"The default is " + embed.DefaultModel + " (91 MB), which knows English.\n" +
			"For other languages, take " + embed.MultilingualModel + " (480 MB).",
		Example: `  wicket embedder pull
  wicket embedder pull paraphrase-multilingual-MiniLM-L12-v2
  wicket embedder pull intfloat/e5-small-v2
  wicket embedder pull ./my-model`,
		Args: cobra.MaximumNArgs(1),
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) error {
			return e.pullEmbedder(ctx, a, strings.Join(args, ""))
		}),
	}, &cobra.Command{
		Use: "status", Short: "Say which model search uses", Args: cobra.NoArgs, RunE: status,
	}, &cobra.Command{
		Use:   "remove",
		Short: "Delete the local model, so that search goes by words alone",
		Args:  cobra.NoArgs,
		RunE: e.withApp(func(ctx context.Context, a *app.App, _ []string) error {
			if err := embed.FolderIn(a.DataDir).Remove(ctx); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return e.showEmbedder(a)
		}),
	})
	return command
}

// pullEmbedder installs a model, or the default one for no name.
func (e *env) pullEmbedder(ctx context.Context, a *app.App, model string) error {
	client := hub.FromEnvironment()
	bars := map[string]func(done, total int){}
	client.Progress = func(file string, done, total int64) {
		if bars[file] == nil {
			bars[file] = e.progressBar(file + ", kB")
		}
		bars[file](int(done/1000), int(total/1000))
	}
	if _, err := embed.FolderIn(a.DataDir).Pull(ctx, client, cmp.Or(model, embed.DefaultModel)); err != nil {
		return err
	}
	if a.Config().Embeddings.URL != "" {
		const warning = `The model is installed, but "embeddings" in %s names a service, which is used instead.`
		e.warnf(warning, a.Config().Path)
	}
	return e.showEmbedder(a)
}

func (e *env) showEmbedder(a *app.App) error {
	var status struct {
		Search string           `json:"search"`
		Model  string           `json:"model,omitzero"`
		Local  *embed.Installed `json:"local,omitzero"`
	}
	line := `Search goes by words alone. "wicket embedder pull" adds search by meaning.`
	installed, err := embed.FolderIn(a.DataDir).Installed()
	switch service := a.Config().Embeddings; {
	case service.URL != "":
		status.Search, status.Model = "service", service.Model
		line = fmt.Sprintf("Search uses %s, from the service in the config.", service.Model)
	case err == nil:
		status.Search, status.Model, status.Local = "local", installed.Name, &installed
		line = fmt.Sprintf("Search uses %s (%d dimensions, %.0f MB), on this machine.",
			installed.Name, installed.Dimensions, float64(installed.Bytes)/1e6)
	case errors.Is(err, fs.ErrNotExist):
		status.Search = "lexical"
	default:
		return err
	}
	if e.json {
		return e.printJSON(status)
	}
	e.printf("%s", line)
	return nil
}

// suggestEmbedder points to the local model, unless search has a model already.
func (e *env) suggestEmbedder(a *app.App) {
	if a.Vectors.Model() == nil {
		e.warnf("To find tools by meaning as well as by words, run `wicket embedder pull`.")
	}
}

// embedWait is how long one search from the terminal spends on tools that have no vector.
const embedWait = 20 * time.Second

// embedTools does the work that a server does in the background, since a
// command ends too soon for that. The search that follows reports any failure.
func (e *env) embedTools(ctx context.Context, a *app.App) {
	if a.Vectors.Model() == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, embedWait)
	defer cancel()
	_ = tools.NewIndex(a.Tools(e.session), a.Vectors).Embed(ctx, e.progressBar("Embedding tools"))
}
