// Node-RED's settings: one administrator, and nothing from outside.
module.exports = {
  uiHost: "127.0.0.1",
  flowFile: "flows.json",
  credentialSecret: false,
  adminAuth: {
    type: "credentials",
    users: async (username) => (username === "admin" ? { username, permissions: "*" } : null),
    authenticate: async (username, password) =>
      username === "admin" && password === process.env.NODERED_PASSWORD ? { username, permissions: "*" } : null,
  },
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { autoInstall: false, palette: { allowInstall: false }, modules: { allowInstall: false } },
  editorTheme: { tours: false, projects: { enabled: false }, palette: { catalogues: [] } },
};
