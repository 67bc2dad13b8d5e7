# ATS against its paper's rivals but Sapienz, on app.apk=FOLDER. The paper gives no budget; ours is an hour.
tool: [monkey, stoat, droidbot, droidbotx, ats_paper]
baseline: ats_paper
app: android
trials: 5
budget: {seconds: 3600}
shrink: {seconds: 0}
