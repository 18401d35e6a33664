package tests

import (
	"errors"
	"fmt"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/template/builtin/version"
)

func init() {
	template.RegisterTest("version version_compare", "value, version, operator='eq', strict=None, version_type=None", compareVersions)
}

func compareVersions(c *template.Call) (bool, error) {
	scheme, err := versionScheme(c)
	switch {
	case err != nil:
		return false, err
	case !c.Bool("value"):
		return false, errors.New("Input version value cannot be empty")
	case !c.Bool("version"):
		return false, errors.New("Version parameter to compare against cannot be empty")
	}
	order, err := scheme.Compare(value.AsText(c.Arg("value")), value.AsText(c.Arg("version")))
	if err != nil {
		err = fmt.Errorf("Version comparison failed: %w", err)
	}
	switch operator := c.Str("operator"); operator {
	case "==", "=", "eq":
		return order == 0, err
	case "!=", "<>", "ne":
		return order != 0, err
	case "<", "lt":
		return order < 0, err
	case "<=", "le":
		return order <= 0, err
	case ">", "gt":
		return order > 0, err
	case ">=", "ge":
		return order >= 0, err
	default:
		return false, fmt.Errorf("Invalid operator type (%s). Use one of ==, !=, <, <=, >, >=, eq, ne, lt, le, gt, ge", operator)
	}
}

func versionScheme(c *template.Call) (version.Scheme, error) {
	switch name := c.Str("version_type"); {
	case c.Arg("strict") != nil && c.Arg("version_type") != nil:
		return nil, errors.New("Cannot specify both 'strict' and 'version_type'")
	case c.Bool("strict") || name == "strict":
		return version.Strict, nil
	case !c.Bool("version_type") || name == "loose":
		return version.Loose, nil
	case name == "semver" || name == "semantic":
		return version.Semantic, nil
	case name == "pep440":
		return version.PEP440, nil
	default:
		return nil, fmt.Errorf("Invalid version type (%s). Use loose, strict, semver or pep440", name)
	}
}
