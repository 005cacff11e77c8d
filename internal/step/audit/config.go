// Package audit keeps a tamper-evident record of every call.
//
// The log is JSON, a line a record, and each line ends with a hash over itself
// and the hash before it. A read is one line. Any other call is two: one that
// is durable before the call runs, and one with its outcome.
package audit

import (
	"cmp"
	"errors"
)

// Config is the "audit" section of the config.
type Config struct {
	Arguments    bool `json:"arguments,omitzero" jsonschema:"record the arguments themselves, not only their digest"`
	MaxMegabytes int  `json:"maxMegabytes,omitzero" jsonschema:"the size beyond which the oldest records are deleted; 1024 by default"`
}

// Validate reports a setting that is out of range.
func (c Config) Validate() error {
	if c.MaxMegabytes < 0 {
		return errors.New("maxMegabytes cannot be negative")
	}
	return nil
}

// MaxBytes is the size beyond which the oldest records are deleted.
func (c Config) MaxBytes() int64 { return int64(cmp.Or(c.MaxMegabytes, 1024)) << 20 }

// segmentBytes is how much of the log is deleted at a time.
func (c Config) segmentBytes() int64 { return min(c.MaxBytes()/8, 8<<20) }
