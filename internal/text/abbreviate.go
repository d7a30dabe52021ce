package text

// Abbreviate elides the middle of a long argument, such as a vector literal, for a message.
func Abbreviate(argument string) string {
	const maxLength = 120
	if runes := []rune(argument); len(runes) > maxLength {
		return string(runes[:maxLength/4]) + "…" + string(runes[len(runes)-maxLength/4:])
	}
	return argument
}
