<?xml version="1.0" encoding="utf-8"?>
<!-- notes.apk holds only this manifest. After a change:
     aapt package -f -M AndroidManifest.xml -I /usr/share/android-framework-res/framework-res.apk -F notes.apk -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="org.guisweep.notes" android:versionCode="1" android:versionName="1.0">
  <uses-permission android:name="android.permission.CAMERA" />
  <uses-permission android:name="android.permission.RECORD_AUDIO" />
  <application android:label="Notes" android:hasCode="false">
    <activity android:name=".MainActivity" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.MAIN" />
        <category android:name="android.intent.category.LAUNCHER" />
      </intent-filter>
    </activity>
    <activity android:name=".EditorActivity" />
    <activity android:name=".CameraActivity" />
    <activity android:name=".CropActivity" />
    <activity android:name=".RecorderActivity" />
    <activity android:name=".NoteActivity" />
    <activity android:name=".CompareActivity" />
    <activity android:name=".ReminderActivity" />
    <activity android:name=".ChecklistActivity" />
    <activity android:name=".SearchActivity" />
    <activity android:name=".LibraryActivity" />
    <activity android:name=".FoldersActivity" />
    <activity android:name=".TeamActivity" />
    <activity android:name=".BinActivity" />
    <activity android:name=".StatisticsActivity" />
    <activity android:name=".StreaksActivity" />
    <activity android:name=".SettingsActivity" />
    <activity android:name=".AccountActivity" />
    <activity android:name=".DevicesActivity" />
    <activity android:name=".BackupActivity" />
    <activity android:name=".ImportActivity" />
    <activity android:name=".ImportReportActivity" />
    <activity android:name=".LockActivity" />
    <activity android:name=".RecoveryActivity" />
    <activity android:name=".AboutActivity" />
    <activity android:name=".ErrorActivity" />
    <activity android:name=".WidgetSetupActivity" />
  </application>
</manifest>
