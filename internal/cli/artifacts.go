package cli

import (
	"context"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/workspace/artifacts"
)

// outputPath returns the path that an optional argument gives, or - for standard output.
func outputPath(args []string) string {
	if len(args) == 0 {
		return "-"
	}
	return args[0]
}

func artifactsCommand(e *env) *cobra.Command {
	var workspace string
	var info artifacts.Info
	var force bool
	put := &cobra.Command{
		Use:   "put FILE",
		Short: "Store a file, or with - standard input, and print its hash",
		Args:  cobra.ExactArgs(1),
		RunE: e.withInput(func(ctx context.Context, a *app.App, path string, file io.Reader) error {
			if info.Title == "" && path != "-" {
				info.Title = filepath.Base(path)
			}
			store := func(ctx context.Context, call *wicket.Call) (artifacts.Ref, error) {
				return artifacts.New(a.Store).Put(ctx, call.Workspace, info, file)
			}
			ref, err := runTransfer(ctx, e, a, transfer{"artifacts", "upsert", wicket.Write, workspace}, store)
			if err != nil {
				return err
			}
			return e.reportTransfer(false, ref, "%s", ref.Hash)
		}),
	}
	put.Flags().StringVar(&info.Title, "title", "", "its `TITLE`, by default the file's name")
	put.Flags().StringVar(&info.MediaType, "media-type", "", "its `TYPE`, by default told from the content")
	get := &cobra.Command{
		Use:   "get ID|HASH [FILE]",
		Short: "Write an artifact's bytes, by default to standard output",
		Args:  cobra.RangeArgs(1, 2),
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) error {
			write := func(ctx context.Context, call *wicket.Call) (size int64, err error) {
				content, err := artifacts.New(a.Store).Open(ctx, call, args[0])
				if err != nil {
					return 0, err
				}
				return content.Size(), e.writeOutput(outputPath(args[1:]), force, func(w io.Writer) error {
					_, err := io.Copy(w, content)
					return err
				})
			}
			_, err := runTransfer(ctx, e, a, transfer{"artifacts", "get", wicket.Read, workspace}, write)
			return err
		}),
	}
	get.Flags().BoolVar(&force, "force", false, "overwrite FILE if it exists")
	command := &cobra.Command{Use: "artifacts", Short: "Stream files into and out of the artifacts"}
	command.PersistentFlags().StringVar(&workspace, "workspace", "", "use the workspace `NAME`")
	command.AddCommand(put, get)
	return command
}
