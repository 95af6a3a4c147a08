package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// DescribeJSON words an error of json.Unmarshal for the person who wrote data.
func DescribeJSON(err error, data []byte) string {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf("line %d is not valid JSON: %v", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); !ok {
		return err.Error()
	} else if mismatch.Field != "" {
		return fmt.Sprintf("%s holds an unexpected %.40s", mismatch.Field, mismatch.Value)
	}
	return "this is not a JSON object"
}
