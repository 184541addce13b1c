import dev.weft.*
import dev.weft.junit.DeviceTest
import kotlin.math.*
import org.junit.jupiter.api.Assertions.*
import org.junit.jupiter.api.assertThrows

// Kotlin does not widen an Int to the long that an index is.
operator fun I32Array.get(index: Int) = get(index.toLong())

operator fun I32Array.set(index: Int, value: Int) = set(index.toLong(), value)

data class Point(val x: Float, val y: Float) {
    operator fun plus(other: Point) = Point(x + other.x, y + other.y)
}

@JvmInline value class Metres(val value: Int)

enum class Mode { ADD, NEGATE }

sealed interface Shape
class Square(val side: Int) : Shape
object Dot : Shape

fun Point.norm() = sqrt(x * x + y * y)

@Derivative("one")
fun stepped(x: Double) = floor(x)

fun one(@Suppress("UNUSED_PARAMETER") x: Double) = 1.0

fun scaled(value: Int, by: Int = 3) = value * by

fun applied(value: Int, step: (Int) -> Int) = step(value)

@Suppress("UNCHECKED_CAST")
fun <T> unsafely(value: Any?) = value as T

class Holder {
    lateinit var array: I32Array
    var point: Point? = null
}

/** Kernels in Kotlin give what the same code gives on the host. */
class KotlinTest {
    private inline fun agrees(device: Device, crossinline value: (Int) -> Int) {
        val out = I32Array.zeros(device, 40)
        device.forEach(out.length()) { i -> out[i] = value(i) }
        val actual = out.toArray()
        assertArrayEquals(IntArray(40) { value(it) }, actual)
    }

    @DeviceTest
    fun capturedVariables(device: Device) {
        var offset = 1
        val table = intArrayOf(5, 6, 7)
        repeat(2) {
            agrees(device) { table[it % table.size] + offset }
            offset += 10
        }
    }

    @DeviceTest
    fun classesAndExtensions(device: Device) = agrees(device) {
        val point = Point(it.toFloat(), 1f) + Point(2f, 3f).copy(y = 5f)
        val (x, _) = point
        (point.norm() + x).roundToInt() + Metres(it).value + scaled(it) + (if (point == Point(3f, 6f)) 1 else 0)
    }

    @DeviceTest
    fun rangesAndLoops(device: Device) = agrees(device) {
        var sum = 0
        for (k in 0..it) sum += k
        for (k in it downTo 0 step 3) sum += k
        for (k in 0 until it step 2) if (k in 4..8) continue else sum++
        repeat(it) { k -> sum = sum xor k }
        val squares = IntArray(4) { k -> k * it }
        sum + squares.sum() + it.coerceIn(3, 9) + (it.toUInt() / 3u).toInt() + abs(it - 5).countOneBits()
    }

    @DeviceTest
    fun choices(device: Device) = agrees(device) {
        val shape: Shape = if (it % 3 == 0) Dot else Square(it)
        val area = when (shape) {
            is Square -> shape.side * shape.side
            Dot -> 0
        }
        when (if (it > 7) Mode.ADD else Mode.NEGATE) {
            Mode.ADD -> area + 1
            Mode.NEGATE -> -area
        }
    }

    @DeviceTest
    fun nullsAndFunctions(device: Device) {
        val holder = Holder().apply { point = Point(3f, 4f) }
        val twice = @JvmSerializableLambda { k: Int -> 2 * k }
        agrees(device) {
            val maybe = if (it % 2 == 0) Point(1f, it.toFloat()) else null
            var calls = 0
            (maybe?.y ?: holder.point!!.norm()).toInt() + applied(it) { k -> calls++; k + it } + twice(it) + calls
        }
    }

    @DeviceTest
    fun blocks(device: Device) {
        val holder = Holder().apply { array = I32Array.zeros(device, 64) }
        device.launch(Grid.of(1, 64)) { block ->
            val shared = block.sharedI32(64)
            shared.set(block.indexInBlock(), block.indexInBlock())
            block.barrier()
            holder.array.set(block.indexInBlock(), shared.get(63 - block.indexInBlock()))
        }
        assertArrayEquals(IntArray(64) { 63 - it }, holder.array.toArray())
    }

    @DeviceTest(except = ["jvm"])
    fun aFaultNamesTheKotlinLine(device: Device) {
        val out = I32Array.zeros(device, 4)
        val fault = assertThrows<IllegalArgumentException> {
            device.forEach(4) { i -> out[i] = i.coerceIn(2, i) }
            out.toArray()
        }
        assertEquals("KotlinTest.kt", fault.stackTrace[0].fileName)
    }

    /** Unchecked code reads what lies past a slice's end. The simulators and `jvm` always check. */
    @Unchecked
    @DeviceTest(except = ["jvm", "sim"])
    fun annotationsCoverLambdas(device: Device) {
        val whole = I32Array.of(device, intArrayOf(1, 2))
        val first = whole.slice(0, 1)
        device.forEach(1) { i -> first.set(0, first.get(i + 1L)) }
        assertArrayEquals(intArrayOf(2, 2), whole.toArray())
    }

    private inline fun <reified T : Throwable> throwsAlike(device: Device, crossinline value: (Int) -> Int) {
        val expected = assertThrows<T> { value(7) }
        assertEquals(expected.message, assertThrows<T> { agrees(device, value) }.message)
    }

    @DeviceTest
    fun ownDerivatives(device: Device) {
        val x = F64Array.of(device, doubleArrayOf(2.5))
        Tangents.open(device, 1).use { tangents ->
            tangents.tangent(x, 0).fill(3.0)
            device.forEach(1) { x.set(0L, stepped(x.get(0L))) }
            assertEquals(3.0, tangents.tangent(x, 0).get(0L))
        }
    }

    @DeviceTest
    fun failedChecks(device: Device) {
        val holder = Holder()
        throwsAlike<IllegalArgumentException>(device) { require(it != 7) { "index $it" }; it }
        throwsAlike<IllegalStateException>(device) { if (it == 7) error("seven") else it }
        throwsAlike<UninitializedPropertyAccessException>(device) { if (it == 7) holder.array.get(0) else it }
        assertThrows<NullPointerException> {
            val out = I32Array.zeros(device, 40)
            device.forEach(40) { i -> out[i] = Point(1f, 2f).plus(unsafely(if (i == 7) null else Point(1f, 1f))).x.toInt() }
            out.toArray()
        }
        assertThrows<NullPointerException> {
            val out = I32Array.zeros(device, 40)
            device.forEach(40) { i -> out.set(i, (if (i == 7) null else Square(i))!!.side) }
            out.toArray()
        }
    }
}
