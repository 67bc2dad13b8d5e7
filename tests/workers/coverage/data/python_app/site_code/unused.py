def never():
    return "never"
