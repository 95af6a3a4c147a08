package attribute

// classNames are those of LAS 1.4, with the two that only earlier versions define.
var classNames = map[float64]string{
	0: "Never classified", 1: "Unclassified", 2: "Ground", 3: "Low vegetation", 4: "Medium vegetation", 5: "High vegetation",
	6: "Building", 7: "Low noise", 8: "Model key point", 9: "Water", 10: "Rail", 11: "Road surface", 12: "Overlap",
	13: "Wire guard", 14: "Wire conductor", 15: "Transmission tower", 16: "Wire connector", 17: "Bridge deck",
	18: "High noise", 19: "Overhead structure", 20: "Ignored ground", 21: "Snow", 22: "Temporal exclusion",
}

// ClassName returns what a value of "classification" stands for, or "" if LAS does not say.
func ClassName(class float64) string { return classNames[class] }
