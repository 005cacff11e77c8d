package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/adrg/xdg"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/storage/keyring"
	"wicket.example/wicket/internal/storage/tilde"
)

// Path returns the config's absolute path: flag, else WICKET_CONFIG, else the
// file in the user's config folder.
func Path(flag string) (string, error) {
	if path := cmp.Or(flag, os.Getenv("WICKET_CONFIG")); path != "" {
		return filepath.Abs(tilde.Expand(path))
	}
	return defaultPath()
}

func defaultPath() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("finding the config: %w; give --config", err)
	}
	return filepath.Join(dir, "wicket", "config.json"), nil
}

// DataDir returns the data folder's absolute path: flag, else WICKET_DATA, else
// one in the user's data folder. It creates the folder, for its owner alone.
func DataDir(flag string) (string, error) {
	dir, err := dataPath(flag)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("the data folder: %w; give another with --data", err)
	}
	return dir, nil
}

func dataPath(flag string) (string, error) {
	given := cmp.Or(flag, os.Getenv("WICKET_DATA"), filepath.Join(xdg.DataHome, "wicket"))
	return filepath.Abs(tilde.Expand(given))
}

// SecretsIn returns the secrets of the data folder that [DataDir] names, without creating that.
func SecretsIn(dataFlag string) (keyring.Secrets, error) {
	dir, err := dataPath(dataFlag)
	return keyring.Secrets{DataDir: dir}, err
}

// ClientFiles returns the files in which clients keep the user's servers,
// whether or not they exist. Whoever can write to one can start programs.
func ClientFiles() []string {
	var paths []string
	for _, c := range clients.All() {
		paths = append(paths, c.UserFiles()...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

// SameFile reports whether two paths lead to one file, or would if it existed.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return filepath.Clean(a) == filepath.Clean(b) || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
