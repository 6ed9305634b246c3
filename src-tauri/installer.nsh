; Hooks for Tauri's Windows installer, which this file is included at the top of.

!define LOGIN_ITEMS "Software\Microsoft\Windows\CurrentVersion\Run"
!define DATA_FOLDER "$LOCALAPPDATA\Footbridge"
!define MUI_CUSTOMFUNCTION_GUIINIT BeforeAnyChange

Var LoginItem

Function BeforeAnyChange
  ; An upgrade runs the old uninstaller, which deletes the login item.
  ${If} $LoginItem == ""
    ReadRegStr $LoginItem HKCU "${LOGIN_ITEMS}" "Footbridge"
  ${EndIf}
  ; Tauri's choice is the folder that holds the bridge which Claude starts, and that must outlive the program.
  ${If} $INSTDIR == "${DATA_FOLDER}"
    StrCpy $INSTDIR "$LOCALAPPDATA\Programs\Footbridge"
  ${EndIf}
FunctionEnd

!macro NSIS_HOOK_PREINSTALL
  ; A silent installer has no window to start.
  Call BeforeAnyChange
  SetOutPath $INSTDIR
  ; Version 0.1 was installed there.
  Delete "${DATA_FOLDER}\footbridge-app.exe"
  Delete "${DATA_FOLDER}\footbridge.exe"
  Delete "${DATA_FOLDER}\uninstall.exe"
!macroend

!macro NSIS_HOOK_POSTINSTALL
  ${If} $LoginItem != ""
    WriteRegStr HKCU "${LOGIN_ITEMS}" "Footbridge" '"$INSTDIR\footbridge-app.exe" --at-login'
  ${EndIf}
!macroend

!macro NSIS_HOOK_PREUNINSTALL
  ; The box for deleting data covers entries in clients' files and tokens too. An update runs the uninstaller as well.
  ${If} $DeleteAppDataCheckboxState = 1
  ${AndIf} $UpdateMode <> 1
    nsExec::Exec '"$INSTDIR\footbridge.exe" remove --all'
    Pop $0
    ${If} $0 != 0
      MessageBox MB_OK|MB_ICONEXCLAMATION "Footbridge could not take itself out of Claude. Quit Claude Desktop, then uninstall again. If that does not help, click Remove everything in the settings of Footbridge, which says why." /SD IDOK
      Abort
    ${EndIf}
  ${EndIf}
!macroend
