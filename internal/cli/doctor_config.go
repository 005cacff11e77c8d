package cli

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
)

// examineFiles checks the config, the data folder and what else the config points at.
func examineFiles(ctx context.Context, a *app.App) []finding {
	cfg := a.Config()
	findings := []finding{{fine, "config", cfg.Path, ""}}
	if _, err := os.Stat(cfg.Path); err != nil {
		findings[0].Message += " does not exist, so the defaults apply; `wicket import` or `wicket add` makes it"
	}
	if openToOthers(cfg.Path, 0o002) {
		findings = append(findings, finding{warning, "config", "any user can change it, and so start programs as you", "chmod o-w " + cfg.Path})
	}
	for _, key := range cfg.Ignored {
		findings = append(findings, finding{warning, "config", key.Errorf("unknown key, ignored").Error(), ""})
	}

	data := finding{fine, "data", a.DataDir, ""}
	if err := a.Store.Ping(ctx); err != nil {
		data = finding{failure, "data", err.Error(), `check "store" in the config, or give another folder with --data`}
	} else if openToOthers(a.DataDir, 0o077) {
		data = finding{warning, "data", a.DataDir + " is open to other users", "chmod 700 " + a.DataDir}
	}
	findings = append(findings, data)

	folders := map[string][]string{"files": cfg.Files.Roots}
	if cfg.Model != nil {
		folders["model"] = []string{cfg.Model.Dir}
	}
	for _, section := range slices.Sorted(maps.Keys(folders)) {
		for _, dir := range folders[section] {
			if info, err := os.Stat(dir); err != nil || !info.IsDir() {
				findings = append(findings, finding{failure, section, dir + " is not a folder", "make it, or correct the path, which starts from the config's folder"})
			}
		}
	}
	return findings
}

func openToOthers(path string, bits fs.FileMode) bool {
	info, err := os.Stat(path)
	return err == nil && runtime.GOOS != "windows" && info.Mode()&bits != 0
}

// examineNames finds what the config names and the catalog lacks or hides.
func examineNames(a *app.App) (findings []finding) {
	cfg := a.Config()
	for _, s := range a.Catalog.Current().Sections {
		if s.Upstream && (slices.Contains(cfg.Domains, s.Name) || s.Name == "results" || s.Name == "model" && cfg.Model != nil) {
			findings = append(findings, finding{warning, s.Name, "this server displaces the built-in domain of the same name", "rename the server to have both"})
		}
		if slices.ContainsFunc(s.Entries, func(e *catalog.Entry) bool {
			return e.Withheld && cfg.Limits[s.Name].Decide(e.ID, e.Effect) != policy.Deny
		}) {
			findings = append(findings, finding{warning, s.Name, "has tools that are hidden because the lock does not match them", "review them with `wicket lock`"})
		}
	}
	for _, stray := range a.Strays() {
		f := finding{warning, "config", stray.String(), stray.Advice()}
		if stray.Unsafe {
			f.Level, f.Message = failure, f.Message+", so the profile cannot be used"
		}
		findings = append(findings, f)
	}
	return findings
}
