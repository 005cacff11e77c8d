package filetx

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// The only attribute here is the DACL, as SDDL text. The owner is not kept.
const aclName = "system.dacl"

func ownerOf(*os.File) (owner, group int, err error) { return 0, 0, nil }

func setOwner(*os.File, int, int) (hasOwner, hasGroup bool) { return true, true }

func attributesOf(f *os.File) ([]attribute, error) {
	descriptor, err := windows.GetNamedSecurityInfo(f.Name(), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	isUnsupported := errors.Is(err, errors.ErrUnsupported) || errors.Is(err, windows.ERROR_INVALID_FUNCTION)
	if isUnsupported || err == nil && descriptor == nil {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return []attribute{{[]byte(aclName), []byte(descriptor.String())}}, nil
}

func setAttribute(f *os.File, a attribute) error {
	if string(a.Name) != aclName {
		return errors.ErrUnsupported
	}
	descriptor, err := windows.SecurityDescriptorFromString(string(a.Value))
	if err != nil {
		return err
	}
	dacl, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	var which windows.SECURITY_INFORMATION = windows.DACL_SECURITY_INFORMATION |
		windows.UNPROTECTED_DACL_SECURITY_INFORMATION
	if control, _, _ := descriptor.Control(); control&windows.SE_DACL_PROTECTED != 0 {
		which = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	return windows.SetNamedSecurityInfo(f.Name(), windows.SE_FILE_OBJECT, which, nil, nil, dacl, nil)
}

// removeAttribute leaves the DACL, without which a file is open to all.
func removeAttribute(*os.File, attribute) error { return nil }
