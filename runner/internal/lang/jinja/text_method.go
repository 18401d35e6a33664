package jinja

// TextMethod returns a method of str as a function whose first argument is the text.
func TextMethod(name string) *Func { return textMethods[name] }
