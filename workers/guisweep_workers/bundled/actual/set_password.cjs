// Sets the server's password from ACTUAL_PASSWORD: node set_password.cjs FOLDER DATA
const { createRequire } = require("node:module");

const [folder, data] = process.argv.slice(2);
const installed = createRequire(`${folder}/`);
const accounts = installed("better-sqlite3")(`${data}/server-files/account.sqlite`);
// A proper cost would add to every start and login, for an account that lasts one trial.
installed("argon2").hash(process.env.ACTUAL_PASSWORD, { memoryCost: 1024, timeCost: 2, parallelism: 1 }).then((hash) => {
  accounts.prepare("UPDATE auth SET extra_data = ? WHERE method = 'password'").run(hash);
});
