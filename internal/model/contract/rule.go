package contract

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"

	"wicket.example/wicket/internal/model/yamltree"
)

// maxRuleCost bounds one evaluation of a rule, in CEL's units of cost.
const maxRuleCost = 1_000_000

// A Rule is a condition in CEL that a value must meet.
type Rule struct {
	ID       string `json:"id"`
	Check    string `json:"check"`
	Message  string `json:"message"`
	Hint     string `json:"hint"`
	Severity string `json:"severity"`
	// Wide is set if the rule looks beyond its own element.
	Wide bool `json:"-"`

	node    *yamltree.Node
	tree    *ast.AST
	program cel.Program
}

// A Scope is what a rule can see. Values are as [yamltree.Node.Native] has them.
type Scope interface {
	Self() any
	Element() any
	Follow(path string) any
	Users() []any
	All(kind string) []any
}

// Holds evaluates the rule.
func (r *Rule) Holds(scope Scope) (bool, error) {
	variables := map[string]any{"self": scope.Self, "element": scope.Element, "model": celScope{scope}}
	out, _, err := r.program.Eval(variables)
	if err != nil {
		return false, err
	}
	holds, ok := out.Value().(bool)
	if !ok {
		return false, fmt.Errorf("it gives a %s, not true or false", out.Type().TypeName())
	}
	return holds, nil
}

func (p *parser) rule(n *yamltree.Node) *Rule {
	if p.rules[n] == nil {
		r := &Rule{node: n, Severity: "error"}
		p.decode(n, r)
		if r.ID == "" || r.Check == "" || r.Message == "" || r.Severity != "error" && r.Severity != "warning" {
			p.fail(n, "a rule needs an id, a check and a message, and its severity is error or warning")
		}
		p.rules[n] = r
	}
	return p.rules[n]
}

func (p *parser) compileRule(r *Rule, self, element *Schema) {
	at := r.node.Get("check")
	if r.program == nil {
		if err := p.compileCheck(r); err != nil {
			p.fail(at, "rule %s: %v", r.ID, err)
			return
		}
	}
	// The variables are untyped for CEL, which would accept a misspelt field.
	var schemaOf func(ast.Expr) *Schema
	field := func(of ast.Expr, name string) *Schema {
		s := schemaOf(of)
		if !s.Knows(name) {
			p.fail(at, "rule %s reads the field %s, which is not one of %s",
				r.ID, name, strings.Join(s.FieldNames(), ", "))
		}
		return s.Entry(name)
	}
	schemaOf = func(e ast.Expr) *Schema {
		switch {
		case e.Kind() == ast.IdentKind:
			r.Wide = r.Wide || e.AsIdent() == "model"
			return map[string]*Schema{"self": self, "element": element}[e.AsIdent()]
		case e.Kind() == ast.SelectKind:
			return field(e.AsSelect().Operand(), e.AsSelect().FieldName())
		case e.Kind() == ast.CallKind && e.AsCall().FunctionName() == operators.OptSelect:
			args := e.AsCall().Args()
			return field(args[0], fmt.Sprint(args[1].AsLiteral()))
		}
		return nil
	}
	ast.PreOrderVisit(r.tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) { schemaOf(e) }))
}

func (p *parser) compileCheck(r *Rule) (err error) {
	if p.cel == nil {
		p.cel, err = newEnv()
		if err != nil {
			return err
		}
	}
	checked, issues := p.cel.Compile(r.Check)
	if issues.Err() != nil {
		return errors.New(issues.Errors()[0].Message)
	}
	if out := checked.OutputType(); !out.IsExactType(cel.BoolType) && !out.IsExactType(cel.DynType) {
		return fmt.Errorf("the check gives a %s, not true or false", out)
	}
	r.tree = checked.NativeRep()
	options := []cel.ProgramOption{cel.EvalOptions(cel.OptOptimize)}
	// Counting doubles the time, and only a loop can run for long.
	if len(ast.MatchDescendants(ast.NavigateAST(r.tree), ast.KindMatcher(ast.ComprehensionKind))) > 0 {
		options = append(options, cel.CostLimit(maxRuleCost))
	}
	r.program, err = p.cel.Program(checked, options...)
	return err
}

func newEnv() (*cel.Env, error) {
	model := celScope{}.Type().(*types.Type)
	method := func(name string, call func(Scope, string) any, params ...*cel.Type) cel.EnvOption {
		binding := cel.FunctionBinding(func(args ...ref.Val) ref.Val {
			text, _ := args[len(args)-1].Value().(string)
			return types.DefaultTypeAdapter.NativeToValue(call(args[0].(celScope).Scope, text))
		})
		return cel.Function(name, cel.MemberOverload("model_"+name, params, cel.DynType, binding))
	}
	return cel.NewEnv(
		cel.Variable("self", cel.DynType), cel.Variable("element", cel.DynType), cel.Variable("model", model),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(),
		method("follow", Scope.Follow, model, cel.StringType),
		method("elements", func(s Scope, kind string) any { return s.All(kind) }, model, cel.StringType),
		method("users", func(s Scope, _ string) any { return s.Users() }, model),
	)
}

// celScope is the variable model: a value with methods and nothing else.
type celScope struct{ Scope }

func (celScope) Type() ref.Type                 { return cel.OpaqueType("Model") }
func (s celScope) Value() any                   { return s.Scope }
func (celScope) Equal(ref.Val) ref.Val          { return types.False }
func (celScope) ConvertToType(ref.Type) ref.Val { return types.NewErr("model has only methods") }
func (celScope) ConvertToNative(reflect.Type) (any, error) {
	return nil, errors.New("model has only methods")
}
