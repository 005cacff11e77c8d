package doctor

import (
	"context"
	"io/fs"
	"os"
	"runtime"
	"slices"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
)

func examineConfig(cfg *config.Config) []Finding {
	message := cfg.Path
	if _, err := os.Stat(cfg.Path); err != nil {
		message += " does not exist, so the defaults apply; `wicket import` or `wicket add` makes it"
	}
	findings := []Finding{{OK, "config", message, ""}}
	if openToOthers(cfg.Path, 0o002) {
		const risk = "any user can change it, and so start programs as you"
		findings = append(findings, Finding{Warn, "config", risk, "chmod o-w " + cfg.Path})
	}
	for _, key := range cfg.Ignored {
		findings = append(findings, Finding{Warn, "config", key.Errorf("unknown key, ignored").Error(), ""})
	}
	return findings
}

func examineData(ctx context.Context, a *app.App) []Finding {
	if err := a.Store.Ping(ctx); err != nil {
		return []Finding{{Fail, "data", err.Error(), `check "store" in the config, or give another folder with --data`}}
	}
	if openToOthers(a.DataDir, 0o077) {
		return []Finding{{Warn, "data", a.DataDir + " is open to other users", "chmod 700 " + a.DataDir}}
	}
	return []Finding{{OK, "data", a.DataDir, ""}}
}

// examineFolders finds the folders that the config names and that are not there.
func examineFolders(cfg *config.Config) (findings []Finding) {
	check := func(section, dir string) {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			const advice = "make it, or correct the path, which starts from the config's folder"
			findings = append(findings, Finding{Fail, section, dir + " is not a folder", advice})
		}
	}
	for _, dir := range cfg.Files.Roots {
		check("files", dir)
	}
	if cfg.Model != nil {
		check("model", cfg.Model.Dir)
	}
	return findings
}

func openToOthers(path string, bits fs.FileMode) bool {
	info, err := os.Stat(path)
	return err == nil && runtime.GOOS != "windows" && info.Mode()&bits != 0
}

// examineNames finds what the config names and the catalog lacks or hides.
func examineNames(a *app.App) (findings []Finding) {
	cfg := a.Config()
	for _, s := range a.Catalog.Current().Sections {
		builtIn := slices.Contains(cfg.Domains, s.Name) || s.Name == "results" || s.Name == "model" && cfg.Model != nil
		if s.Upstream && builtIn {
			const message = "this server displaces the built-in domain of the same name"
			findings = append(findings, Finding{Warn, s.Name, message, "rename the server to have both"})
		}
		hiddenByLock := func(e *catalog.Entry) bool {
			return e.Withheld && cfg.Limits[s.Name].Decide(e.ID, e.Effect) != policy.Deny
		}
		if slices.ContainsFunc(s.Entries, hiddenByLock) {
			const message = "has tools that are hidden because the lock does not match them"
			findings = append(findings, Finding{Warn, s.Name, message, "review them with `wicket lock`"})
		}
	}
	for _, stray := range a.Strays() {
		f := Finding{Warn, "config", stray.String(), stray.Advice()}
		if stray.Unsafe {
			f.Level = Fail
			f.Message += ", so the profile cannot be used"
		}
		findings = append(findings, f)
	}
	return findings
}
