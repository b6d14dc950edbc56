//! The exception for an `HRESULT`.

use crate::loader::dotnet;
use crate::vm::{Object, Result, Thread};

const CLASSES: &[(u32, &str, &str)] = &[
    (0x8000_4001, "System", "NotImplementedException"),
    (0x8000_4002, "System", "InvalidCastException"),
    (0x8000_4003, "System", "NullReferenceException"),
    (0x8002_0012, "System", "DivideByZeroException"),
    (0x8007_0002, "System.IO", "FileNotFoundException"),
    (0x8007_0003, "System.IO", "DirectoryNotFoundException"),
    (0x8007_0004, "System.IO", "FileLoadException"),
    (0x8007_0005, "System", "UnauthorizedAccessException"),
    (0x8007_000b, "System", "BadImageFormatException"),
    (0x8007_000e, "System", "OutOfMemoryException"),
    (0x8007_0020, "System.IO", "FileLoadException"),
    (0x8007_0021, "System.IO", "FileLoadException"),
    (0x8007_0026, "System.IO", "EndOfStreamException"),
    (0x8007_0057, "System", "ArgumentException"),
    (0x8007_007e, "System.IO", "FileNotFoundException"),
    (0x8007_00ce, "System.IO", "PathTooLongException"),
    (0x8007_0216, "System", "ArithmeticException"),
    (0x8007_03e9, "System", "StackOverflowException"),
    (0x8013_1430, "System.Security.Cryptography", "CryptographicException"),
    (0x8013_1500, "System", "Exception"),
    (0x8013_1501, "System", "SystemException"),
    (0x8013_1502, "System", "ArgumentOutOfRangeException"),
    (0x8013_1503, "System", "ArrayTypeMismatchException"),
    (0x8013_1507, "System", "FieldAccessException"),
    (0x8013_1508, "System", "IndexOutOfRangeException"),
    (0x8013_1509, "System", "InvalidOperationException"),
    (0x8013_150a, "System.Security", "SecurityException"),
    (0x8013_150c, "System.Runtime.Serialization", "SerializationException"),
    (0x8013_1510, "System", "MethodAccessException"),
    (0x8013_1511, "System", "MissingFieldException"),
    (0x8013_1512, "System", "MissingMemberException"),
    (0x8013_1513, "System", "MissingMethodException"),
    (0x8013_1515, "System", "NotSupportedException"),
    (0x8013_1516, "System", "OverflowException"),
    (0x8013_1517, "System", "RankException"),
    (0x8013_1518, "System.Threading", "SynchronizationLockException"),
    (0x8013_1519, "System.Threading", "ThreadInterruptedException"),
    (0x8013_151a, "System", "MemberAccessException"),
    (0x8013_1520, "System.Threading", "ThreadStateException"),
    (0x8013_1522, "System", "TypeLoadException"),
    (0x8013_1523, "System", "EntryPointNotFoundException"),
    (0x8013_1524, "System", "DllNotFoundException"),
    (0x8013_1535, "System.Runtime.InteropServices", "MarshalDirectiveException"),
    (0x8013_1537, "System", "FormatException"),
    (0x8013_1539, "System", "PlatformNotSupportedException"),
    (0x8013_153a, "System", "InvalidProgramException"),
    (0x8013_153b, "System", "OperationCanceledException"),
    (0x8013_1600, "System", "ApplicationException"),
    (0x8013_1620, "System.IO", "IOException"),
    (0x8013_1621, "System.IO", "FileLoadException"),
];

pub fn exception_for(thread: &Thread, status: i32) -> Result<Object<'_>> {
    let row = CLASSES.iter().find(|row| row.0 == status as u32);
    let (namespace, name) =
        row.map_or(("System.Runtime.InteropServices", "COMException"), |row| (row.1, row.2));
    let class = thread.vm.loader.core().require_type(namespace, name);
    let exception =
        thread.construct(thread.load(class.and_then(|class| class.as_type()?.constructor(&[])))?, &[])?;
    if row.is_none() {
        exception.set(
            thread,
            dotnet::Exception::_message,
            Some(thread.new_string(&format!("0x{status:08X}"))?),
        )?;
    }
    exception.set(thread, dotnet::Exception::_HResult, status)?;
    Ok(exception)
}
