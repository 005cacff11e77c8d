// Package config reads and edits Wicket's config and clients' own MCP configs.
package config

import (
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/source/openapi"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/step/audit"
	"wicket.example/wicket/internal/step/results"
	"wicket.example/wicket/internal/team"
	"wicket.example/wicket/internal/workspace/database"
	"wicket.example/wicket/internal/workspace/deepsearch"
	"wicket.example/wicket/internal/workspace/files"
)

// Config is a config file, checked, with its variables expanded and its paths absolute.
type Config struct {
	// Path is the file that was read, or would have been had it existed.
	Path string `json:"-"`
	// Servers are the entries of "mcpServers" that are on, in the file's order.
	Servers []upstream.Config `json:"-"`
	// APIs are the entries of "apis" that are on, in the file's order.
	APIs []openapi.Config `json:"-"`
	// Off names the entries that are switched off.
	Off []string `json:"-"`
	// Limits holds, by server name, that server's lists of included and
	// excluded tools. They bind every caller.
	Limits map[string]*policy.Profile `json:"-"`
	// Secrets names the environment variables that the config reads. An
	// upstream does not inherit them.
	Secrets []string `json:"-"`
	// Reads are the other files that the config takes values from, whether or
	// not they exist. They deserve the same protection as the config.
	Reads []string `json:"-"`
	// Ignored are the keys that mean nothing to Wicket, for wicket doctor.
	Ignored []*document.Node `json:"-"`

	// Domains are the workspace domains that are on, defaults applied.
	Domains []string `json:"domains,omitzero" enum:"memory,projects,tasks,docs,files,database,artifacts,hydration,deepsearch" jsonschema:"the workspace domains that are on; by default all, or none if the file has mcpServers or apis"`
	surface.Layout
	Tools    map[string]catalog.Override `json:"tools,omitzero" jsonschema:"corrections to single operations, by domain/name or a glob"`
	Profiles map[string]*policy.Profile  `json:"profiles,omitzero" jsonschema:"named sets of scopes, for --profile and tokens"`
	Locked   bool                        `json:"locked,omitzero" jsonschema:"hide upstream tools that have changed since wicket lock"`
	Scripts  *bool                       `json:"scripts,omitzero" jsonschema:"whether read_tool and call_tool take scripts; true by default"`

	Files      files.Config               `json:"files,omitzero" jsonschema:"the files domain"`
	Databases  map[string]database.Config `json:"databases,omitzero" jsonschema:"the databases of the database domain, by name"`
	DeepSearch deepsearch.Config          `json:"deepsearch,omitzero" jsonschema:"the outside services of the deepsearch domain"`
	Model      *model.Config              `json:"model,omitzero" jsonschema:"a typed YAML model to edit"`
	Embeddings embed.Config               `json:"embeddings,omitzero" jsonschema:"search by meaning; off by default"`
	Results    results.Config             `json:"results,omitzero" jsonschema:"how large results are shortened and kept"`
	Audit      audit.Config               `json:"audit,omitzero" jsonschema:"the audit log"`
	HTTP       team.Config                `json:"http,omitzero" jsonschema:"serving over HTTP"`
	Store      string                     `json:"store,omitzero" jsonschema:"a PostgreSQL address for the workspace; by default SQLite in the data folder"`

	secretReader *secretReader
}
