// Package autosar is the pack for the application layer of AUTOSAR Classic.
//
// The contract is pack.yaml, and package swc holds the same shapes as Go
// values. This package alone knows the engine; the others work on swc:
// rules checks a model, writer and importer turn it into ARXML and back (by way
// of arxml's plain tree, with kept for what the model lacks), diagram and manual document it, and compat and
// resources answer questions about it.
package autosar

import (
	"embed"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/packs/autosar/writer"
)

//go:embed pack.yaml starter
var files embed.FS

// Pack returns the pack.
func Pack() pack.Pack {
	d := &decoder{}
	return pack.Pack{
		Name:  "autosar",
		Files: files,
		Code:  graph.Code{Check: d.check, Resolvers: map[string]graph.Resolver{"literal": literalsOf}},
		Build: d.build,
		Options: []pack.Option{
			{
				Name:        "schema",
				Description: "the release that the ARXML names, if not the imported one or 00051",
				Enum:        []string{writer.R2211, writer.R430, writer.R422},
			},
			{Name: "only", Description: "one part of the output", Enum: []string{"arxml", "docs"}},
			{
				Name:        "xsd",
				Description: "your copy of the AUTOSAR schema, for xmllint to check the ARXML against",
				Path:        true,
			},
		},
		Commands: func(host pack.Host) []*wicket.Operation {
			c := commands{host, d}
			return []*wicket.Operation{
				wicket.Op("resources", wicket.Read,
					"Compare each core's load and each ECU's memory with their budgets.", c.resources),
				wicket.Op("compatibility", wicket.Read,
					"Say whether a provider (from) fits a requirer (to), "+
						"or whether a component's new version breaks its users.",
					c.compatibility),
				wicket.Op("export", wicket.Write,
					"Write one component or composition, with all that it needs, as ARXML.", c.export),
				wicket.Op("import", wicket.Write, "Turn ARXML files into a change set for review.", c.importFiles),
			}
		},
		Proposing: []string{"import"},
	}
}
