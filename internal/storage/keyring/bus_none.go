//go:build !unix || darwin

package keyring

// connected runs use. The keyrings of macOS and Windows are always there.
func (Keyring) connected(use func() error) error { return use() }
