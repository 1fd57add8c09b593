return "Nothing was looked at."
