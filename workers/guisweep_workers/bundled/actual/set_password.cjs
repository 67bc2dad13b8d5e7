// Sets the server's password from ACTUAL_PASSWORD: node set_password.cjs FOLDER DATA
const { createRequire } = require("node:module");

const [folder, data] = process.argv.slice(2);
const installed = createRequire(`${folder}/`);
const accounts = installed("better-sqlite3")(`${data}/server-files/account.sqlite`);
installed("argon2").hash(process.env.ACTUAL_PASSWORD).then((hash) => {
  accounts.prepare("UPDATE auth SET extra_data = ? WHERE method = 'password'").run(hash);
});
