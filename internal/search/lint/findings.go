package lint

// What each fault is called, what it does and how to mend it.
var (
	repeatedName = Finding{
		Rule:    "name",
		Error:   true,
		Message: "Two tools have one name, so one of them cannot be called.",
		Remedy:  "Rename or remove one.",
	}
	badName = Finding{
		Rule:    "name",
		Error:   true,
		Message: "Model APIs refuse this name.",
		Remedy:  "Use up to 64 ASCII letters, digits, _ and -.",
	}
	noDescription = Finding{
		Rule:    "description",
		Message: "There is no description, so models and search have only the name.",
		Remedy:  "Say in one sentence what the tool does and returns.",
	}
	longDescription = Finding{
		Rule: "oversize",
		Message: "The description is over 2,048 characters: every request pays for it, and Claude Code cuts it " +
			"there.",
		Remedy: "Keep what the tool does and when to choose it. Move the rest to parameters' descriptions, a " +
			"resource or error messages.",
	}
	falseReadOnly = Finding{
		Rule: "annotations",
		Message: "The tool is marked read-only, so clients run it unasked, but its name or destructiveHint " +
			"says that it changes something.",
		Remedy: "Correct whichever is wrong.",
	}
	noHints = Finding{
		Rule:    "annotations",
		Message: "There is no readOnlyHint or destructiveHint, so clients must treat the tool as destructive.",
		Remedy:  "Set readOnlyHint: true on reads, and destructiveHint: false on writes that only add.",
	}
	sameNames = Finding{
		Rule:    "confusable",
		Message: "The names mean the same, and neither description says when to use the other.",
		Remedy:  "Merge them, or put the difference in the names.",
	}
	sameDescriptions = Finding{
		Rule:    "confusable",
		Message: "The descriptions are the same.",
		Remedy:  "Say in each first sentence what only that tool does.",
	}
	shadowedName = Finding{
		Rule:    "confusable",
		Message: "One name reads as if it covered the other, so models will call it for both.",
		Remedy: "Put the difference in both names, merge them behind a parameter, or have the shorter one's " +
			"description name the other.",
	}
	copiedTool = Finding{
		Rule:    "confusable",
		Message: "The names and the descriptions are nearly the same.",
		Remedy:  "Merge them behind a parameter, or open each description with the difference.",
	}
	noObjectSchema = Finding{
		Rule:    "schema",
		Error:   true,
		Message: `MCP requires an inputSchema with "type": "object".`,
		Remedy:  `For a tool with no parameters, write {"type": "object"}.`,
	}
	topUnion = Finding{
		Rule:    "schema",
		Error:   true,
		Message: "Anthropic and OpenAI refuse a union at the top of a schema.",
		Remedy:  "List every parameter in one object, and check how they combine in the tool.",
	}
	longSchema = Finding{
		Rule:    "oversize",
		Message: "The schema is over 5,000 bytes, so Codex drops its descriptions and nested parts.",
		Remedy: "Remove unused definitions and rare options, or take a large structure as one object that the " +
			"tool checks.",
	}
	unusedSchemas = Finding{
		Rule:    "oversize",
		Message: "The schema carries definitions that it never uses, and every request pays for them.",
		Remedy:  "Leave them out.",
	}
	noItems = Finding{
		Rule:    "schema",
		Error:   true,
		Message: `VS Code refuses an array without "items".`,
		Remedy:  `Add "items", if only {}.`,
	}
	invalidSchema = Finding{
		Rule:    "schema",
		Error:   true,
		Message: "This is not valid JSON Schema, which model APIs refuse.",
		Remedy: `Use the types object, array, string, number, integer, boolean and null, and make "required" ` +
			`a list of names.`,
	}
	untypedEnum = Finding{
		Rule:    "schema",
		Message: `Gemini refuses an enum without "type".`,
		Remedy:  `Add "type": "string".`,
	}
	reference = Finding{
		Rule:    "schema",
		Message: "Gemini often refuses $ref, and other models may send the value as a string.",
		Remedy:  "Write the definition in place.",
	}
)
