package meta

import (
	"encoding/json"
	"strings"
)

// noteSparkVariants finds the variants that only Spark's schema in the footer tells from structs, as in the files of Spark 4.0.
func (f *Footer) noteSparkVariants(schema string) {
	var root any
	if strings.Contains(schema, `"variant"`) && json.Unmarshal([]byte(schema), &root) == nil {
		f.Root.noteVariants(root)
	}
}

// noteVariants takes the node's type in Spark: a name, or else an object.
func (n *Node) noteVariants(sparkType any) {
	t, _ := sparkType.(map[string]any)
	switch n.Shape {
	case Struct:
		n.isVariant = n.isVariant || sparkType == "variant" && n.Name != ""
		fields, _ := t["fields"].([]any)
		for i, given := range fields[:min(len(fields), len(n.Children))] {
			if field, _ := given.(map[string]any); field["name"] == n.Children[i].Name {
				n.Children[i].noteVariants(field["type"])
			}
		}
	case List:
		n.Children[0].noteVariants(t["elementType"])
	case Map:
		n.Children[1].noteVariants(t["valueType"])
	}
}
