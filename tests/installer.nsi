; Calls Footbridge's hooks where Tauri's installer does, which cannot be built without downloads. scripts/wine-check runs it.
; /UPDATE is Tauri's own switch, and /DELETE stands for a tick in its box for deleting data.

Target amd64-unicode
OutFile "${SETUP}"
InstallDir "$LOCALAPPDATA\Footbridge"
RequestExecutionLevel user
SetCompress off

!include FileFunc.nsh
!include LogicLib.nsh
!include ../src-tauri/installer.nsh

Var UpdateMode
Var DeleteAppDataCheckboxState

!macro ReadSwitch SWITCH VARIABLE
  ${GetOptions} $CMDLINE "${SWITCH}" ${VARIABLE}
  ${IfNot} ${Errors}
    StrCpy ${VARIABLE} 1
  ${EndIf}
!macroend

Section Install
  !insertmacro NSIS_HOOK_PREINSTALL
  File "${BRIDGE}"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  !insertmacro NSIS_HOOK_POSTINSTALL
SectionEnd

Section Uninstall
  !insertmacro ReadSwitch /UPDATE $UpdateMode
  !insertmacro ReadSwitch /DELETE $DeleteAppDataCheckboxState
  !insertmacro NSIS_HOOK_PREUNINSTALL
SectionEnd
