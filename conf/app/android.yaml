# An Android app. Give app.apk=FILE or FOLDER, or an installed app.package.
apk: null
package: null
